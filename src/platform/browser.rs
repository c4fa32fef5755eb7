//! A page has one thread, which must never wait. Ours are coroutines that the browser suspends for us (JSPI), so they run the
//! same waiting code as on a desktop. Files are kept by `web/host.js`: a path in the data folder is stored, and any other is a download.
#![expect(deprecated, reason = "wasm-bindgen marks JSPI as experimental")]

use super::Instant;
use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::io::{Cursor, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::task::{Context, Poll, Wake, Waker};
use std::time::Duration;
use wasm_bindgen::prelude::*;

/// A thread that has run for this long lets the page draw.
const TURN: Duration = Duration::from_millis(8);

#[wasm_bindgen(raw_module = "./host.js")]
extern "C" {
    #[wasm_bindgen(js_name = startThread)]
    fn start_thread();
    #[wasm_bindgen(suspending)]
    fn sleep(milliseconds: f64, wakeable: bool);
    #[wasm_bindgen(js_name = wakeThreads)]
    fn wake_threads();
    #[wasm_bindgen(js_name = readFile)]
    fn read_file(path: &str) -> Option<Vec<u8>>;
    #[wasm_bindgen(js_name = writeFile)]
    fn write_file(path: &str, bytes: &[u8]);
    #[wasm_bindgen(js_name = removeFile)]
    fn delete_file(path: &str);
    #[wasm_bindgen(js_name = fileAge)]
    fn file_age(path: &str) -> Option<f64>;
    #[wasm_bindgen(js_name = filePaths)]
    fn file_paths() -> Vec<String>;
    #[wasm_bindgen(js_name = adapterName)]
    fn adapter_name() -> String;
}

/// wgpu names an adapter by its description, which browsers leave empty.
pub fn adapter_info(adapter: &wgpu::Adapter) -> wgpu::AdapterInfo {
    wgpu::AdapterInfo { name: adapter_name(), ..adapter.get_info() }
}

thread_local! {
    static UNSTARTED: RefCell<VecDeque<Box<dyn FnOnce()>>> = RefCell::default();
    /// When the running thread was last resumed. `None` while the page's own code runs.
    static RESUMED: Cell<Option<Instant>> = const { Cell::new(None) };
}

/// The entry to each thread.
#[wasm_bindgen(jspi, js_name = runThread)]
pub fn run_thread() {
    RESUMED.set(Some(Instant::now()));
    UNSTARTED.with_borrow_mut(VecDeque::pop_front).into_iter().for_each(|work| work());
    RESUMED.set(None);
}

/// No lock may be held across this, since whoever runs meanwhile could not wait for it.
fn suspend(span: Duration, wakeable: bool) {
    RESUMED.set(None);
    sleep(1e3 * span.as_secs_f64(), wakeable);
    RESUMED.set(Some(Instant::now()));
}

pub struct Thread;

impl Thread {
    pub fn spawn(work: impl FnOnce() + Send + 'static) -> Self {
        UNSTARTED.with_borrow_mut(|unstarted| unstarted.push_back(Box::new(work)));
        start_thread();
        Self
    }

    /// The page cannot wait, so the thread ends by itself.
    pub fn join(self) {}
}

/// Lets the page and the other threads run, if this one has had its turn.
pub fn take_turns() {
    if RESUMED.get().is_some_and(|resumed| resumed.elapsed() > TURN) {
        suspend(Duration::ZERO, false);
    }
}

#[derive(Default)]
pub struct Signal {}

impl Wake for Signal {
    fn wake(self: Arc<Self>) {
        wake_threads();
    }
}

impl Signal {
    pub fn notify(&self) {
        wake_threads();
    }

    pub fn wait_while<'a, T>(
        &self,
        mutex: &'a Mutex<T>,
        timeout: Duration,
        mut holds: impl FnMut(&mut T) -> bool,
    ) -> MutexGuard<'a, T> {
        let began = Instant::now();
        loop {
            let mut guard = mutex.lock().unwrap_or_else(PoisonError::into_inner);
            let Some(left) = timeout.checked_sub(began.elapsed()).filter(|_| holds(&mut guard)) else { return guard };
            drop(guard);
            suspend(left, true);
        }
    }
}

pub fn block_on<T>(future: impl Future<Output = T>) -> T {
    let mut future = Box::pin(future);
    let waker = Waker::from(Arc::new(Signal {}));
    loop {
        match future.as_mut().poll(&mut Context::from_waker(&waker)) {
            Poll::Ready(value) => return value,
            Poll::Pending => suspend(Duration::from_secs(1), true),
        }
    }
}

/// WebGPU can only wait for all that has been submitted.
pub fn wait_for(
    _device: &wgpu::Device,
    queue: &wgpu::Queue,
    _submission: wgpu::SubmissionIndex,
    timeout: Duration,
) -> Result<(), wgpu::PollError> {
    let is_done = Arc::new(Mutex::new(false));
    let theirs = is_done.clone();
    queue.on_submitted_work_done(move || {
        *theirs.lock().unwrap_or_else(PoisonError::into_inner) = true;
        wake_threads();
    });
    Signal {}.wait_while(&is_done, timeout, |is_done| !*is_done).then_some(()).ok_or(wgpu::PollError::Timeout)
}

/// A page is not told, and has 4 GB of addresses at most. This leaves room for the copies that undo keeps.
pub fn free_memory() -> u64 {
    1 << 30
}

/// A page's memory has one kind of page.
pub fn prefer_large_pages<T>(_column: &mut Vec<T>) {}

/// A page keeps no second copy of a file.
pub fn forget_cached(_path: &Path) {}

pub fn data_folder() -> PathBuf {
    "/data".into()
}

pub fn pictures_folder() -> Option<PathBuf> {
    None
}

pub fn videos_folder() -> Option<PathBuf> {
    None
}

pub type File = Cursor<Vec<u8>>;

pub fn open(path: &Path) -> std::io::Result<(File, u64)> {
    let bytes = read_file(&path.to_string_lossy()).ok_or(ErrorKind::NotFound)?;
    let length = bytes.len() as u64;
    Ok((Cursor::new(bytes), length))
}

pub fn store(path: &Path, bytes: Vec<u8>) -> std::io::Result<()> {
    write_file(&path.to_string_lossy(), &bytes);
    Ok(())
}

pub fn remove_file(path: impl AsRef<Path>) -> std::io::Result<()> {
    delete_file(&path.as_ref().to_string_lossy());
    Ok(())
}

pub fn make_folder(_folder: impl AsRef<Path>) -> std::io::Result<()> {
    Ok(())
}

pub fn age(path: &Path) -> Option<Duration> {
    file_age(&path.to_string_lossy()).map(|seconds| Duration::from_secs_f64(seconds.max(0.0)))
}

pub fn is_file(path: &Path) -> bool {
    age(path).is_some()
}

pub fn files_in(folder: &Path) -> Vec<PathBuf> {
    file_paths().into_iter().map(PathBuf::from).filter(|path| path.parent() == Some(folder)).collect()
}
