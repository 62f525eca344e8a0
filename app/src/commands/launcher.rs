//! What a launcher such as `mpirun` or `srun` tells the processes that it starts.

use crate::output::warn;

/// The size of the job, from Open MPI, and from MPICH and its kin.
const MPI_SIZES: [&str; 3] = ["OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "MV2_COMM_WORLD_SIZE"];
/// The same from `srun`, which may start no MPI. A batch script alone does not have it.
const SLURM_SIZE: &str = "SLURM_STEP_NUM_TASKS";
/// PMIx tells a process its rank, and not the size.
const PMIX_RANK: &str = "PMIX_RANK";

fn number(name: &str) -> Option<u32> {
    std::env::var(name).ok()?.trim().parse().ok()
}

/// Whether a launcher of MPI started this process, and perhaps others.
#[cfg(feature = "mpi")]
pub(super) fn offers_mpi() -> bool {
    MPI_SIZES
        .into_iter()
        .find_map(number)
        .map_or_else(|| number(PMIX_RANK).is_some(), |size| size > 1)
}

/// Warns if this process is one of several, of which each will do the same work for this `reason`.
pub(super) fn warn_of_repeats(reason: &str) {
    let size = MPI_SIZES.into_iter().chain([SLURM_SIZE]).find_map(number);
    if size.map_or_else(|| number(PMIX_RANK) > Some(0), |size| size > 1) {
        warn(format!("{reason}, so every rank does all the work, and writes the same files"));
    }
}

/// Why the ranks of a job do not share a command.
pub(super) const UNSHARED: &str = if cfg!(feature = "mpi") {
    "only `ensemble` is shared among MPI ranks"
} else {
    "this program was built without the cargo feature `mpi`"
};
