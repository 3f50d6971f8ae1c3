//! The daemon's log. It never holds screen text, input, arguments or variables.

use std::backtrace::Backtrace;
use std::sync::Mutex;

use file_rotate::compression::Compression;
use file_rotate::suffix::AppendCount;
use file_rotate::{ContentLimit, FileRotate};
use tracing_subscriber::filter::{LevelFilter, Targets};
use tracing_subscriber::prelude::*;

use crate::base::paths::Paths;
use crate::host::files;

const LARGEST_FILE: usize = 1 << 20;
const OLDER_FILES: usize = 2;

pub fn start(paths: &Paths) {
    let (older, limit) = (AppendCount::new(OLDER_FILES), ContentLimit::BytesSurpassed(LARGEST_FILE));
    let file = FileRotate::new(paths.log(), older, limit, Compression::None, Some(files::private_append()));
    let log = tracing_subscriber::fmt().with_writer(Mutex::new(file)).with_thread_names(true).with_target(false);
    // rmcp writes several lines for each request, with the caller's own words in them.
    log.finish().with(Targets::new().with_default(LevelFilter::INFO).with_target("rmcp", LevelFilter::OFF)).init();
    std::panic::set_hook(Box::new(|panic| tracing::error!("{panic}\n{}", Backtrace::force_capture())));
    tracing::info!("Muster {} starts as process {}", crate::protocol::hello::VERSION, std::process::id());
}
