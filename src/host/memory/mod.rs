//! Says how much memory the machine has left, and keeps glibc's allocator from hoarding.

#[cfg_attr(target_os = "linux", path = "linux.rs")]
#[cfg_attr(target_os = "macos", path = "macos.rs")]
mod platform;

pub use platform::available_bytes;
#[cfg(target_os = "linux")]
pub(super) use platform::figure;

/// Call before starting threads.
pub fn tune_for_many_threads() {
    // SAFETY: These calls only set numbers in the allocator.
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    unsafe {
        // By default each pane's thread gets an arena, and `malloc_trim` leaves the top of all but the first.
        libc::mallopt(libc::M_ARENA_MAX, 1);
        // Fixed thresholds, since the default ones rise for good after one large block is freed.
        libc::mallopt(libc::M_MMAP_THRESHOLD, 1 << 20);
        libc::mallopt(libc::M_TRIM_THRESHOLD, 4 << 20);
    }
}

/// Gives freed memory back to the system.
pub fn release() {
    // SAFETY: It touches only memory that is free.
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    unsafe {
        libc::malloc_trim(0);
    }
}
