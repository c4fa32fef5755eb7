//! The thread that a session runs on. The window posts jobs to it, and never waits.

use super::{Report, Session};
use crate::model::{Collision, Result};
use crate::simulation::Hardware;
use std::collections::VecDeque;
use std::path::PathBuf;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError, mpsc};
use std::thread::JoinHandle;
use std::time::Duration;

pub enum News {
    Report(Box<Report>),
    Collisions(Vec<Collision>),
    Said(String),
    /// A job was refused, and changed nothing.
    Refused(String),
    /// The simulation cannot go on.
    Halted(String),
}

type Job = Box<dyn FnOnce(&mut Session) -> Result<()> + Send>;

#[derive(Default)]
struct Desk {
    jobs: VecDeque<(Option<&'static str>, Job)>,
    /// Doing a job, and doing anything at all.
    occupied: bool,
    working: bool,
    closing: bool,
}

#[derive(Default)]
struct Shared {
    desk: Mutex<Desk>,
    changed: Condvar,
}

impl Shared {
    fn desk(&self) -> MutexGuard<'_, Desk> {
        self.desk.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

pub struct Link {
    shared: Arc<Shared>,
    pub news: mpsc::Receiver<News>,
    thread: Option<JoinHandle<()>>,
}

impl Link {
    /// `hardware` must hold the device that draws. `folder` keeps unsaved work and scores.
    /// `wake` is called when there is news.
    pub fn start(hardware: Hardware, folder: PathBuf, wake: impl Fn() + Send + 'static) -> Result<Self> {
        let (shared, (sender, news)) = (Arc::<Shared>::default(), mpsc::channel());
        let tell = move |news: News| {
            sender.send(news).ok();
            wake();
        };
        let (session, theirs) = (Session::new(hardware, folder, Box::new(tell))?, shared.clone());
        Ok(Self { shared, news, thread: Some(std::thread::spawn(move || serve(session, &theirs))) })
    }

    pub fn call(&self, job: impl FnOnce(&mut Session) -> Result<()> + Send + 'static) {
        self.post(None, Box::new(job));
    }

    /// Takes the place of any waiting job with this `key`, so that a slider cannot pile them up.
    pub fn call_latest(&self, key: &'static str, job: impl FnOnce(&mut Session) -> Result<()> + Send + 'static) {
        self.post(Some(key), Box::new(job));
    }

    fn post(&self, key: Option<&'static str>, job: Job) {
        let mut desk = self.shared.desk();
        desk.jobs.retain(|(waiting, _)| key.is_none() || *waiting != key);
        desk.jobs.push_back((key, job));
        self.shared.changed.notify_all();
    }

    pub fn is_occupied(&self) -> bool {
        self.shared.desk().occupied
    }

    /// Waits until every job is done and time has caught up. For scripts and tests.
    pub fn wait(&self) {
        let busy = |desk: &mut Desk| desk.working || !desk.jobs.is_empty();
        drop(self.shared.changed.wait_timeout_while(self.shared.desk(), Duration::from_secs(600), busy));
    }
}

fn serve(mut session: Session, shared: &Shared) {
    loop {
        let mut desk = shared.desk();
        if desk.jobs.is_empty() && !desk.closing && !session.has_work() {
            desk.working = false;
            shared.changed.notify_all();
            let idle = |desk: &mut Desk| desk.jobs.is_empty() && !desk.closing;
            let waited = shared.changed.wait_timeout_while(desk, session.rest(), idle);
            desk = waited.unwrap_or_else(PoisonError::into_inner).0;
        }
        let (jobs, closing) = (std::mem::take(&mut desk.jobs), desk.closing);
        (desk.working, desk.occupied) = (true, !jobs.is_empty());
        drop(desk);
        jobs.into_iter().for_each(|(_, job)| session.attempt(job));
        shared.desk().occupied = false;
        if closing {
            return session.close();
        }
        session.work();
    }
}

impl Drop for Link {
    /// Waits for unsaved work to be put away.
    fn drop(&mut self) {
        self.shared.desk().closing = true;
        self.shared.changed.notify_all();
        self.thread.take().map(JoinHandle::join);
    }
}
