//! This machine's name.

use std::ffi::CStr;

/// Whether a URL's host is this machine. Shells give the name with or without its domain.
pub fn is_local(host: &str) -> bool {
    let mut buffer = [0u8; 256];
    // SAFETY: The length is within the buffer, and leaves its last zero. A failure leaves the name empty.
    unsafe { libc::gethostname(buffer.as_mut_ptr().cast(), buffer.len() - 1) };
    let own = CStr::from_bytes_until_nul(&buffer).unwrap_or_default().to_string_lossy();
    let is_short_for =
        |short: &str, long: &str| long.split('.').next().is_some_and(|first| first.eq_ignore_ascii_case(short));
    ["", "localhost", &own].iter().any(|name| name.eq_ignore_ascii_case(host))
        || is_short_for(host, &own)
        || is_short_for(&own, host)
}
