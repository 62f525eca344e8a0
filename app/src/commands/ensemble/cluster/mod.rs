//! The ranks of an MPI job, where the program is built for that and was started as one.

#[cfg(not(feature = "mpi"))]
mod absent;
#[cfg(feature = "mpi")]
mod ranks;

#[cfg(not(feature = "mpi"))]
pub(super) use absent::Cluster;
#[cfg(feature = "mpi")]
pub(super) use ranks::Cluster;

impl Cluster {
    /// Whether this is the rank that reports.
    pub(super) fn leads(&self) -> bool {
        self.place().0 == 0
    }
}
