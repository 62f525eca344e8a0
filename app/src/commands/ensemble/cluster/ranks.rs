//! Streams of bytes from each MPI rank to the first.

use std::io::{self, BufWriter, Cursor, Read, Write};

use mpi::collective::SystemOperation;
use mpi::environment::Universe;
use mpi::topology::SimpleCommunicator;
use mpi::traits::{Communicator, CommunicatorCollectives, Destination, Root, Source};

use crate::commands::launcher;
use crate::error::{Error, Result};

/// The most bytes in a message. An empty one ends a stream.
const MESSAGE: usize = 1 << 20;

/// The exit status of a Rust program that panics.
const PANICKED: i32 = 101;

pub(crate) struct Cluster {
    world: SimpleCommunicator,
    /// Dropping it ends MPI.
    _universe: Universe,
}

impl Cluster {
    /// The job that this process is in, if it has other ranks. A process that no launcher started leaves MPI alone.
    pub fn join() -> Result<Option<Self>> {
        let cluster = launcher::offers_mpi().then(Self::start).transpose()?;
        let cluster = cluster.filter(|cluster| cluster.world.size() > 1);
        if cluster.is_none() {
            launcher::warn_of_repeats(
                "the MPI library that this program was built with cannot use this launcher",
            );
        }
        Ok(cluster)
    }

    fn start() -> Result<Self> {
        let started = mpi::initialize_with_threading(mpi::Threading::Funneled);
        let (universe, _) = started.ok_or_else(|| {
            Error::failed("MPI has been started already, and a process can start it only once")
        })?;
        Ok(Self { world: universe.world(), _universe: universe })
    }

    /// This rank, and how many there are.
    pub fn place(&self) -> (u32, u32) {
        (self.world.rank().unsigned_abs(), self.world.size().unsigned_abs())
    }

    /// The value, if every rank has one. Otherwise the first rank with an error has that to report, and the others nothing.
    pub fn agree<T>(&self, result: Result<T>) -> Result<Option<T>> {
        let mut first = i32::MAX;
        self.world.all_reduce_into(
            &if result.is_err() { self.world.rank() } else { i32::MAX },
            &mut first,
            SystemOperation::min(),
        );
        if first == i32::MAX || first == self.world.rank() { result.map(Some) } else { Ok(None) }
    }

    /// Whether the first rank has the same bytes. Every rank must ask.
    pub fn is_as_on_first(&self, bytes: &[u8]) -> bool {
        let (first, mut length) = (self.world.process_at_rank(0), bytes.len() as u64);
        first.broadcast_into(&mut length);
        let mut theirs = bytes.to_vec();
        theirs.resize(length as usize, 0);
        first.broadcast_into(&mut theirs[..]);
        theirs == bytes
    }

    /// Sends the first rank what `contents` writes.
    pub fn send(&self, contents: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result {
        let sent = contents(&mut BufWriter::with_capacity(MESSAGE, Outbox(&self.world)));
        self.world.process_at_rank(0).send::<[u8]>(&[]);
        sent.map_err(|error| {
            Error::failed(format!("rank {} cannot send its part: {error}", self.world.rank()))
        })
    }

    /// What each other rank sends, in order.
    pub fn receive(&self) -> Vec<Box<dyn Read + '_>> {
        let inbox = |rank| {
            Box::new(Inbox { world: &self.world, rank, message: Cursor::default(), ended: false })
                as Box<dyn Read>
        };
        (1..self.world.size()).map(inbox).collect()
    }
}

/// Ending MPI waits for every rank, and the others would be waiting for one that has panicked.
impl Drop for Cluster {
    fn drop(&mut self) {
        if std::thread::panicking() {
            self.world.abort(PANICKED);
        }
    }
}

struct Outbox<'w>(&'w SimpleCommunicator);

impl Write for Outbox<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let message = &bytes[..bytes.len().min(MESSAGE)];
        if !message.is_empty() {
            // Waiting for the receiver keeps many ranks from filling its memory with early messages.
            self.0.process_at_rank(0).synchronous_send(message);
        }
        Ok(message.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

struct Inbox<'w> {
    world: &'w SimpleCommunicator,
    rank: i32,
    message: Cursor<Vec<u8>>,
    ended: bool,
}

impl Read for Inbox<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if !self.ended && self.message.position() == self.message.get_ref().len() as u64 {
            let (message, _) = self.world.process_at_rank(self.rank).receive_vec::<u8>();
            (self.ended, self.message) = (message.is_empty(), Cursor::new(message));
        }
        self.message.read(buffer)
    }
}

/// A sender would wait for ever on a receiver that has given up, so the rest is read and thrown away.
impl Drop for Inbox<'_> {
    fn drop(&mut self) {
        if !std::thread::panicking() {
            let _ = io::copy(self, &mut io::sink());
        }
    }
}
