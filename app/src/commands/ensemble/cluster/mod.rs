//! The ranks of an MPI job, where the program is built for that and was started as one.

#[cfg(not(feature = "mpi"))]
mod absent;
#[cfg(feature = "mpi")]
mod ranks;

#[cfg(not(feature = "mpi"))]
pub(super) use absent::Cluster;
#[cfg(feature = "mpi")]
pub(super) use ranks::Cluster;

/// The size of the job, as Open MPI and MPICH tell it to the processes that they start.
fn announced_ranks() -> Option<u32> {
    ["OMPI_COMM_WORLD_SIZE", "PMI_SIZE"]
        .iter()
        .find_map(|name| std::env::var(name).ok()?.parse().ok())
}

impl Cluster {
    /// Whether this is the rank that reports.
    pub(super) fn leads(&self) -> bool {
        self.place().0 == 0
    }
}
