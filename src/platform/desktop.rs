//! The operating system's own threads and files.

use std::path::{Path, PathBuf};
#[cfg(feature = "window")]
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

#[cfg(feature = "window")]
pub use dirs::{picture_dir as pictures_folder, video_dir as videos_folder};
pub use pollster::block_on;
#[cfg(feature = "window")]
pub use std::fs::remove_file;
pub use std::fs::{create_dir_all as make_folder, write as store};

pub fn adapter_info(adapter: &wgpu::Adapter) -> wgpu::AdapterInfo {
    adapter.get_info()
}

#[cfg(feature = "window")]
pub struct Thread(std::thread::JoinHandle<()>);

#[cfg(feature = "window")]
impl Thread {
    pub fn spawn(work: impl FnOnce() + Send + 'static) -> Self {
        Self(std::thread::spawn(work))
    }

    pub fn join(self) {
        self.0.join().ok();
    }
}

/// Lets other threads run, which they do here anyway.
pub fn take_turns() {}

/// Tells a thread that what a mutex guards has changed.
#[derive(Default)]
#[cfg(feature = "window")]
pub struct Signal(Condvar);

#[cfg(feature = "window")]
impl Signal {
    pub fn notify(&self) {
        self.0.notify_all();
    }

    pub fn wait_while<'a, T>(
        &self,
        mutex: &'a Mutex<T>,
        timeout: Duration,
        holds: impl FnMut(&mut T) -> bool,
    ) -> MutexGuard<'a, T> {
        let guard = mutex.lock().unwrap_or_else(PoisonError::into_inner);
        self.0.wait_timeout_while(guard, timeout, holds).unwrap_or_else(PoisonError::into_inner).0
    }
}

pub fn wait_for(
    device: &wgpu::Device,
    _queue: &wgpu::Queue,
    submission: wgpu::SubmissionIndex,
    timeout: Duration,
) -> Result<(), wgpu::PollError> {
    device.poll(wgpu::PollType::Wait { submission_index: Some(submission), timeout: Some(timeout) }).map(drop)
}

/// Asks that a long column's memory come in pages of megabytes. With small ones, faults take longer than filling it.
pub fn prefer_large_pages<T>(column: &mut Vec<T>) {
    /// The size of such a page, which is a multiple of any small one.
    const LARGE_PAGE: usize = 2 << 20;
    let start = column.as_mut_ptr().cast::<u8>();
    let skipped = start.align_offset(LARGE_PAGE);
    let length = (column.capacity() * size_of::<T>()).saturating_sub(skipped) / LARGE_PAGE * LARGE_PAGE;
    if length > 0 {
        // SAFETY: the range is within the column's allocation, and the advice changes none of its contents.
        #[cfg(target_os = "linux")]
        unsafe {
            libc::madvise(start.add(skipped).cast(), length, libc::MADV_HUGEPAGE)
        };
    }
}

/// Lets the system reuse the memory in which it keeps a file that will not be read again.
pub fn forget_cached(_path: &Path) {
    #[cfg(target_os = "linux")]
    if let Ok(file) = File::open(_path) {
        // SAFETY: the descriptor is open, and the advice changes none of the file's contents.
        unsafe { libc::posix_fadvise(std::os::fd::AsRawFd::as_raw_fd(&file), 0, 0, libc::POSIX_FADV_DONTNEED) };
    }
}

/// In bytes.
pub fn free_memory() -> u64 {
    let mut system = sysinfo::System::new();
    system.refresh_memory();
    let allowed = system.cgroup_limits().map(|limits| limits.total_memory.saturating_sub(limits.rss));
    // Some systems report none available, and that is no reason to refuse a job.
    let reported = [system.available_memory(), system.total_memory()].into_iter().find(|&bytes| bytes > 0);
    reported.into_iter().chain(allowed).min().unwrap_or(u64::MAX)
}

/// The most that this process has held, in bytes, or zero where the system does not say.
pub fn peak_memory() -> u64 {
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let kibibytes =
        status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.trim().strip_suffix(" kB")?.parse().ok());
    1024 * kibibytes.unwrap_or(0u64)
}

/// Where unsaved work, scores and tunings are kept.
pub fn data_folder() -> PathBuf {
    dirs::data_local_dir().unwrap_or_else(std::env::temp_dir).join("holmberg")
}

pub type File = std::fs::File;

/// With its length.
pub fn open(path: &Path) -> std::io::Result<(File, u64)> {
    File::open(path).and_then(|file| file.metadata().map(|about| (file, about.len())))
}

/// The time since it was written. `None` if it is not there.
pub fn age(path: &Path) -> Option<Duration> {
    path.metadata().ok().map(|about| about.modified().ok().and_then(|time| time.elapsed().ok()).unwrap_or_default())
}

pub fn is_file(path: &Path) -> bool {
    path.is_file()
}

#[cfg(feature = "window")]
pub fn files_in(folder: &Path) -> Vec<PathBuf> {
    folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path()).collect()
}
