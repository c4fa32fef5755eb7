//! The thread that a session runs on. The window posts jobs to it, and never waits.

use crate::model::{Collision, Result};
use crate::platform::{Signal, Thread, take_turns};
use crate::sandbox::{Report, Session};
use crate::simulation::Hardware;
use std::collections::VecDeque;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, mpsc};

pub enum SessionEvent {
    Report(Box<Report>),
    Collisions(Vec<Collision>),
    Said(String),
    /// The fragment of a link to the scene.
    Shared(String),
    /// A job was refused, and changed nothing.
    Refused(String),
    /// The simulation cannot go on.
    Halted(String),
}

type Job = Box<dyn FnOnce(&mut Session) -> Result<()> + Send>;

#[derive(Default)]
struct JobQueue {
    jobs: VecDeque<(Option<&'static str>, Job)>,
    /// Doing a job, and doing anything at all.
    occupied: bool,
    working: bool,
    closing: bool,
}

#[derive(Default)]
struct Shared {
    queue: Mutex<JobQueue>,
    changed: Signal,
}

impl Shared {
    fn queue(&self) -> MutexGuard<'_, JobQueue> {
        self.queue.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

pub struct Link {
    shared: Arc<Shared>,
    pub events: mpsc::Receiver<SessionEvent>,
    thread: Option<Thread>,
}

impl Link {
    /// `hardware` must hold `gpu`, the device that draws. `folder` keeps unsaved work and scores.
    /// `wake` is called when there is events.
    pub fn start(
        gpu: &crate::gpu::Gpu,
        hardware: Hardware,
        folder: PathBuf,
        wake: impl Fn() + Send + 'static,
    ) -> Result<Self> {
        let shared = Arc::<Shared>::default();
        let (sender, events) = mpsc::channel();
        let tell = move |events: SessionEvent| {
            sender.send(events).ok();
            wake();
        };
        let session = Session::new(gpu.clone(), hardware, folder, Box::new(tell))?;
        let theirs = shared.clone();
        Ok(Self { shared, events, thread: Some(Thread::spawn(move || serve(session, &theirs))) })
    }

    pub fn call(&self, job: impl FnOnce(&mut Session) -> Result<()> + Send + 'static) {
        self.post(None, Box::new(job));
    }

    /// Takes the place of any waiting job with this `key`, so that a slider cannot pile them up.
    pub fn call_latest(&self, key: &'static str, job: impl FnOnce(&mut Session) -> Result<()> + Send + 'static) {
        self.post(Some(key), Box::new(job));
    }

    fn post(&self, key: Option<&'static str>, job: Job) {
        let mut queue = self.shared.queue();
        queue.jobs.retain(|(waiting, _)| key.is_none() || *waiting != key);
        queue.jobs.push_back((key, job));
        self.shared.changed.notify();
    }

    pub fn is_occupied(&self) -> bool {
        self.shared.queue().occupied
    }

    /// Waits until every job is done and time has caught up. For scripts and tests.
    #[cfg(test)]
    pub fn wait(&self) {
        let busy = |queue: &mut JobQueue| queue.working || !queue.jobs.is_empty();
        drop(self.shared.changed.wait_while(&self.shared.queue, std::time::Duration::from_secs(600), busy));
    }
}

fn serve(mut session: Session, shared: &Shared) {
    loop {
        take_turns();
        let mut queue = shared.queue();
        if queue.jobs.is_empty() && !queue.closing && !session.has_work() {
            queue.working = false;
            shared.changed.notify();
            let idle = |queue: &mut JobQueue| queue.jobs.is_empty() && !queue.closing;
            drop(queue);
            queue = shared.changed.wait_while(&shared.queue, session.rest(), idle);
        }
        let jobs = std::mem::take(&mut queue.jobs);
        let closing = queue.closing;
        (queue.working, queue.occupied) = (true, !jobs.is_empty());
        drop(queue);
        jobs.into_iter().for_each(|(_, job)| session.attempt(job));
        shared.queue().occupied = false;
        if closing {
            return session.close();
        }
        session.work();
    }
}

impl Drop for Link {
    /// Waits for unsaved work to be put away.
    fn drop(&mut self) {
        self.shared.queue().closing = true;
        self.shared.changed.notify();
        self.thread.take().into_iter().for_each(Thread::join);
    }
}
