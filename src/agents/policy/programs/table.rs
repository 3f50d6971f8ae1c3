//! The programs that only read, each with the options under which that holds. `options` explains the lists.
//!
//! An option is left out if it writes, runs a program, takes names of files from a file, or never ends, and if it
//! takes text in one of the GNU and BSD versions and nothing in the other.

use super::manual::Operands::*;
use super::manual::{Manual, manual};

pub const GREP_COMMON: &str = "-e= -f< -A# -B# -C# -m# -F -H -I -P -a -c -i -l -n -o -q -v -w --after-context# \
    --before-context# --context# --max-count# --fixed-strings --text --count --ignore-case --files-with-matches \
    --files-without-match --line-number --only-matching --quiet --invert-match --word-regexp --null";

pub const PROGRAMS: &[Manual] = &[
    manual(
        "ls",
        Names,
        &["-1 -A -C -F -G -R -S -U -X -a -b -c -d -f -g -h -i -k -l -m -n -o -p -q -r -s -t -u -v -x \
        --all --almost-all --classify? --color? --directory --full-time --group-directories-first --human-readable \
        --inode --recursive --reverse --size --sort= --time= --time-style= --ignore= --hide="],
    ),
    manual(
        "tree",
        Names,
        &["-a -d -f -i -h -s -p -t -r -n -C -D -F -J -L: -I: -P: --dirsfirst --noreport --prune --du --gitignore"],
    ),
    manual(
        "du",
        Names,
        &["-a -b -c -h -k -m -s -x -d# --all --apparent-size --bytes --total --human-readable --summarize \
        --max-depth# --exclude="],
    ),
    manual("stat", Names, &["-L -c= --format= --printf="]),
    manual("realpath", Names, &["-e -m -q"]),
    manual("readlink", Names, &["-e -f -m -n"]),
    manual(
        "cat",
        Files,
        &["-A -E -T -b -e -n -s -t -u -v --number --number-nonblank --show-all --show-ends --show-tabs \
        --squeeze-blank"],
    ),
    manual("head tail", Files, &["-# -c# -n# -q -v --bytes# --lines# --quiet --verbose"]),
    manual("wc", Files, &["-L -c -l -m -w --bytes --chars --lines --max-line-length --words"]),
    manual("nl", Files, &["-b= -n= -s= -i# -v# -w#"]),
    manual("tac rev", Files, &[]),
    manual(
        "cut",
        Files,
        &["-b= -c= -d= -f= -s --bytes= --characters= --complement --delimiter= --fields= --only-delimited \
        --output-delimiter="],
    ),
    manual(
        "sort",
        Files,
        &["-M -V -b -c -d -f -g -h -n -r -s -u -z -k= -t= --field-separator= --human-numeric-sort \
        --ignore-case --key= --numeric-sort --reverse --stable --unique --version-sort"],
    ),
    manual("uniq", OneFile, &["-c -d -i -u -f# -s# --count --ignore-case --repeated --unique"]),
    manual("paste", Files, &["-s -d="]),
    manual("comm", Files, &["-1 -2 -3"]),
    manual("column", Files, &["-t -x -s= -c#"]),
    manual("fold", Files, &["-b -s -w#"]),
    manual("cmp", Files, &["-b -l -s --quiet --silent"]),
    manual(
        "diff",
        Compared,
        &["-B -N -a -b -c -i -p -q -r -s -u -w -y -C# -U# -W# -x= --brief --color? --exclude= \
        --ignore-all-space --ignore-blank-lines --ignore-space-change --new-file --recursive --side-by-side \
        --strip-trailing-cr --suppress-common-lines --unified?"],
    ),
    manual("file", Files, &["-L -b -i --brief --mime --mime-encoding --mime-type"]),
    manual("od", Files, &["-a -b -c -d -o -v -x -A= -t= -N# -j#"]),
    manual("hexdump", Files, &["-C -b -c -d -o -v -x -n# -s#"]),
    manual("cksum md5sum sha1sum sha256sum sha512sum", Files, &[]),
    manual("shasum", Files, &["-a#"]),
    manual(
        "grep egrep fgrep",
        Grep,
        &[
            GREP_COMMON,
            "-# -E -G -L -R -Z -b -h -r -s -x -z --basic-regexp --binary-files= \
        --byte-offset --color? --colour? --dereference-recursive --exclude= --exclude-dir= --extended-regexp --file< --include= \
        --line-buffered --line-regexp --no-filename --no-messages --perl-regexp --recursive --regexp= --silent --with-filename",
        ],
    ),
    manual(
        "rg",
        Ripgrep,
        &[
            GREP_COMMON,
            "-. -0 -L -N -S -U -b -p -s -u -x -M# -j# -T= -g= -r= -t= --byte-offset \
        --case-sensitive --color= --column --count-matches --file< --files --follow --glob= --heading --hidden --iglob= --json \
        --line-regexp --max-columns# --max-columns-preview --max-depth# --max-filesize= --multiline --multiline-dotall \
        --no-config --no-filename --no-heading --no-ignore --no-ignore-vcs --no-line-number --no-messages --passthru --pcre2 \
        --pretty --regexp= --replace= --smart-case --sort= --sortr= --stats --trim --type= --type-list --type-not= \
        --unrestricted --vimgrep --with-filename",
        ],
    ),
    manual("sed", Sed, &["-E -n -r -s -u -z -e= --expression= --quiet --regexp-extended --silent"]),
    manual("awk", Awk, &["-F= -v="]),
    manual(
        "jq",
        Jq,
        &["-C -M -R -S -a -c -e -j -n -r -s --compact-output --exit-status --join-output --null-input \
        --raw-input --raw-output --slurp --sort-keys --tab --indent#"],
    ),
    manual("tr", Text, &["-C -c -d -s"]),
    manual("basename", Text, &["-a -s="]),
    manual("dirname sleep", Text, &[]),
    manual("seq", Text, &["-w -s="]),
    manual("which type", Programs, &["-a"]),
    manual("date", DateFormat, &["-u -R -I? --utc --iso-8601?"]),
    manual("pwd", Nothing, &["-L -P"]),
    manual("uname", Nothing, &["-a -m -n -o -p -r -s -v"]),
    manual("id", Nothing, &["-G -g -n -u"]),
    manual("true false : whoami nproc", Nothing, &[]),
];

/// The parts of a `find` expression that stand alone, and those that take one word.
pub const FIND_FLAGS: &str = "( ) ! -a -and -o -or -not -depth -empty -executable -false -ls -mount -print -print0 -prune -quit \
    -readable -true -writable -xdev";
pub const FIND_VALUES: &str = "-amin -atime -cmin -ctime -group -iname -ipath -iregex -links -lname -maxdepth -mindepth -mmin \
    -mtime -name -newermt -path -perm -printf -regex -regextype -size -type -user -wholename";

/// Programs that change every file they are given.
pub const WRITERS: &str = "tee touch truncate mkdir shred chmod chown chgrp";
pub const REMOVERS: &str = "rm rmdir unlink";
/// These write their last operand.
pub const COPIERS: &str = "cp mv ln install rsync";
