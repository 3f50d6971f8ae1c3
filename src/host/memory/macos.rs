//! Free memory, as the kernel counts it when it judges pressure.

use std::ffi::CStr;

/// What programs can take without swapping.
pub fn available_bytes() -> Option<u64> {
    Some(number(c"hw.memsize")? / 100 * number(c"kern.memorystatus_level")?)
}

fn number(name: &CStr) -> Option<u64> {
    let (mut value, mut size) = (0u64, size_of::<u64>());
    // SAFETY: The size is that of the value. A narrower number fills its low bytes.
    let result =
        unsafe { libc::sysctlbyname(name.as_ptr(), (&raw mut value).cast(), &mut size, std::ptr::null_mut(), 0) };
    (result == 0).then_some(value)
}
