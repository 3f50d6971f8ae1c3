//! Free memory, as the kernel and this process's control groups count it.

use std::fs;
use std::path::Path;

/// What programs can take without swapping. It reads only files that the kernel makes up, so it does not block.
pub fn available_bytes() -> Option<u64> {
    available_under(Path::new("/"))
}

/// The number after a name, in a file that has one name a line.
pub fn figure(text: &str, name: &str) -> Option<u64> {
    let mut lines = text.lines().map(str::split_whitespace);
    lines.find_map(|mut words| if words.next()? == name { words.next()?.parse().ok() } else { None })
}

/// The names that a version of control groups has for things.
struct Version {
    mount: &'static str,
    limit: &'static str,
    used: &'static str,
    caches: [&'static str; 2],
}

const FIRST: Version = Version {
    mount: "sys/fs/cgroup/memory",
    limit: "memory.limit_in_bytes",
    used: "memory.usage_in_bytes",
    caches: ["total_active_file", "total_inactive_file"],
};
const SECOND: Version = Version {
    mount: "sys/fs/cgroup",
    limit: "memory.max",
    used: "memory.current",
    caches: ["active_file", "inactive_file"],
};

fn available_under(root: &Path) -> Option<u64> {
    let read = |path: &str| fs::read_to_string(root.join(path)).unwrap_or_default();
    let mut figures = Vec::from_iter(figure(&read("proc/meminfo"), "MemAvailable:").map(|kibibytes| kibibytes * 1024));
    for line in read("proc/self/cgroup").lines() {
        let (version, group) = match line.splitn(3, ':').collect::<Vec<_>>()[..] {
            [_, "", group] => (SECOND, group),
            [_, controllers, group] if controllers.split(',').any(|name| name == "memory") => (FIRST, group),
            _ => continue,
        };
        // The limit of each group above holds too. In a container, only the topmost folder may exist.
        let groups = Path::new(group.trim_start_matches('/')).ancestors();
        figures.extend(groups.filter_map(|group| room_in(&root.join(version.mount).join(group), &version)));
    }
    figures.into_iter().min()
}

/// `None` where there is no limit.
fn room_in(group: &Path, version: &Version) -> Option<u64> {
    let read = |name| fs::read_to_string(group.join(name)).ok();
    let number = |name| read(name)?.trim().parse::<u64>().ok();
    let (limit, used, details) = (number(version.limit)?, number(version.used)?, read("memory.stat")?);
    // Cached files count as used, but give way.
    let cached = version.caches.iter().filter_map(|name| figure(&details, name)).sum();
    Some(limit.saturating_sub(used.saturating_sub(cached)))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn available(files: &[(&str, &str)]) -> Option<u64> {
        let root = tempfile::tempdir().unwrap();
        for (name, text) in [("proc/meminfo", "MemFree: 1 kB\nMemAvailable:    8 kB\n")].iter().chain(files) {
            let path = root.path().join(name);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, text).unwrap();
        }
        available_under(root.path())
    }

    #[test]
    fn the_tightest_limit_holds_and_cached_files_are_free() {
        assert_eq!(available(&[]), Some(8192));
        let second = [
            ("proc/self/cgroup", "0::/user/app:1\n"),
            ("sys/fs/cgroup/user/app:1/memory.max", "max\n"),
            ("sys/fs/cgroup/user/memory.max", "5000\n"),
            ("sys/fs/cgroup/user/memory.current", "4000\n"),
            ("sys/fs/cgroup/user/memory.stat", "file 900\ninactive_file 500\nactive_file 200\n"),
        ];
        assert_eq!(available(&second), Some(1700));
        let first = |limit| {
            available(&[
                ("proc/self/cgroup", "5:cpu:/\n4:memory:/docker/abc\n0::/\n"),
                ("sys/fs/cgroup/memory/memory.limit_in_bytes", limit),
                ("sys/fs/cgroup/memory/memory.usage_in_bytes", "3000\n"),
                ("sys/fs/cgroup/memory/memory.stat", "inactive_file 1\ntotal_inactive_file 100\n"),
            ])
        };
        assert_eq!([first("4000\n"), first("10\n"), first("9223372036854771712\n")], [1100, 0, 8192].map(Some));
        assert!(available_bytes().is_some_and(|bytes| bytes > 0));
    }
}
