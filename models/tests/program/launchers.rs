//! Under `mpirun` and `srun`, nothing hangs and no work is repeated unseen.

use crate::launch::Folder;

#[test]
fn a_launcher_that_cannot_share_the_work_gets_a_warning() {
    let folder = Folder::new();
    let warns = |line, name, value| {
        let output = folder.command(line).env(name, value).output().unwrap();
        assert!(output.status.success(), "{line}");
        String::from_utf8_lossy(&output.stderr).matches("every rank does all the work").count()
    };
    for line in
        ["list", "run lorenz --until 0.1", "sweep lorenz --over x=0..1 --report y --until 0.1"]
    {
        for name in ["OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS"] {
            assert_eq!([warns(line, name, "4"), warns(line, name, "1")], [1, 0], "{line} {name}");
        }
        assert_eq!([warns(line, "PMIX_RANK", "1"), warns(line, "SLURM_NTASKS", "4")], [1, 0]);
    }
    assert_eq!(warns("ensemble lorenz --until 0.1", "SLURM_STEP_NUM_TASKS", "4"), 1);
    assert_eq!(warns("ensemble lorenz --until 0.1 --shard 1/4", "SLURM_STEP_NUM_TASKS", "4"), 0);
}

#[test]
#[cfg(feature = "mpi")]
fn mpi_ranks_with_other_settings_are_refused_before_the_work() {
    let (folder, program) = (Folder::new(), env!("CARGO_BIN_EXE_leastaction"));
    let rank =
        |seed| ["-n", "1", program, "ensemble", "lorenz", "--samples", "1e11", "--seed", seed];
    let output = folder.mpirun().args(rank("1")).arg(":").args(rank("2")).output().unwrap();
    let said = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.code() == Some(2) && said.contains("rank 1 has another"), "{said}");
}

#[test]
#[cfg(feature = "mpi")]
fn a_panic_on_one_mpi_rank_ends_the_job() {
    // The ranks are copies of this test.
    if let Ok(rank) = std::env::var("OMPI_COMM_WORLD_RANK") {
        let app = leastaction_app::App::new().family("lorenz", 1..=1, move |_| {
            assert_eq!(rank, "0", "on purpose");
            leastaction_models::Lorenz::default()
        });
        app.run_with(["ensemble", "lorenz-1"]);
        return;
    }
    let folder = Folder::new();
    let mut mpirun = folder.mpirun();
    mpirun.args(["-n", "2"]).arg(std::env::current_exe().unwrap());
    let output = mpirun.args(["a_panic_on_one_mpi_rank", "--nocapture"]).output().unwrap();
    let said = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.code() == Some(101) && said.contains("on purpose"), "{said}");
}
