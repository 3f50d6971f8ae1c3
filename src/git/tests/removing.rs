use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;

use super::*;
use crate::git::holds_worktree;

#[test]
fn every_kind_of_file_comes_back() {
    for place in Place::of_each_format().chain([Place::new().with_distant_shelf()]) {
        place.add("topic", None).unwrap();
        place.in_tree(MESS);
        place.in_tree(
            "git init -q nested; cd nested; edit inner; mkdir ../frozen; touch ../frozen/a; chmod 555 ../frozen",
        );
        let (location, notes) = place.round_trip("test $(git worktree list | grep -c .) = 1");
        assert_eq!((&location.top, location.branch.as_deref(), notes.as_str()), (&place.tree, Some("topic"), ""));
        assert_eq!(place.in_tree("chmod 755 frozen; git -C nested log --format=%s"), "inner");
    }
}

#[test]
fn commits_references_and_settings_that_only_the_worktree_has_come_back() {
    for place in Place::of_each_format() {
        place.add("topic", None).unwrap();
        let show =
            "git log -g --format=%s; git show -s --format=%s refs/worktree/mark refs/worktree/tag refs/worktree/blob
            git config own.setting";
        place.in_tree(
            "git checkout -q --detach; edit abandoned; git checkout -q HEAD~; edit detached
            git update-ref refs/worktree/mark $(git commit-tree -m marked HEAD^{tree})
            git update-ref refs/worktree/blob $(echo loose | git hash-object -w --stdin)
            git tag -am annotated tag; git update-ref refs/worktree/tag refs/tags/tag; git tag -d tag
            git config extensions.worktreeConfig true; git config --worktree own.setting yes; git update-index --split-index",
        );
        let before = place.in_tree(show);
        assert_eq!(place.round_trip("git branch -D topic").0.branch, None);
        assert_eq!(place.in_tree(show), before);
        assert!(before.contains("abandoned"));
    }
}

#[test]
fn what_git_was_in_the_middle_of_can_be_finished() {
    const RESOLVE: &str = "git checkout -q --theirs file; git add file";
    let operations = [
        ("echo dirty >>extra; git rebase --autostash side", "git rebase --continue", "third second theirs", " M extra"),
        ("git rebase --apply side", "git rebase --continue", "third second theirs", ""),
        ("git merge -m merged side", "git commit --no-edit", "merged third second", ""),
        ("git cherry-pick side side2", "git cherry-pick --continue", "aside theirs third", ""),
    ];
    for (start, finish, log, status) in operations {
        for place in Place::of_each_format() {
            place.add("topic", None).unwrap();
            place.in_tree(
                "git checkout -qb side; edit theirs; git checkout -qb side2 main; touch aside; commit aside
                git checkout -q topic; edit second; echo more >extra; commit third
                git reflog expire --expire=now --all",
            );
            place.in_tree(&format!("{start} && exit 1; git status -s | grep UU"));
            let (_, notes) = place.round_trip("git branch -D topic side side2");
            assert!(notes.contains("had been deleted"), "{start}: {notes}");
            place.in_tree(&format!("{RESOLVE}; {finish}"));
            let result = place.in_tree("echo $(git log -3 --first-parent --format=%s); git status -sb");
            assert_eq!(result, format!("{log}\n## topic\n{status}").trim_end(), "{start}");
        }
    }
}

#[test]
fn a_resolved_conflict_can_be_made_again() {
    let place = Place::with_worktree();
    place.in_tree("echo stashed >file; git stash -q; edit mine; git stash apply || git stash drop; echo fixed >file; git add file");
    place.round_trip("");
    assert!(place.in_tree("git checkout -qm file; cat file").contains("stashed"));
}

#[test]
fn a_bisection_goes_on() {
    for place in Place::of_each_format() {
        place.add("topic", None).unwrap();
        place.in_tree("for n in 2 3 4 5 6; do edit $n; done; git bisect start HEAD main");
        place.round_trip("git branch -f topic main");
        assert_eq!(place.in_tree("git bisect run grep -qv '[56]' file >/dev/null; git show refs/bisect/bad:file"), "5");
        assert_eq!(
            place.in_tree("git bisect reset >/dev/null; git branch --show-current; cat file"),
            "topic-restored\n6"
        );
    }
}

#[test]
fn only_proven_caches_are_dropped() {
    for place in [Place::with_worktree(), Place::with_worktree().with_distant_shelf()] {
        place.in_tree(
            r"printf 'node_modules\ntarget\nbuild\n__pycache__\nout*\n' >.gitignore
            tag() { mkdir -p $1; echo 'Signature: 8a477f597d28d172789f06886806bc55' >$1/CACHEDIR.TAG; }
            fill() { for folder; do mkdir -p $folder; echo work >$folder/data; done; }
            fill node_modules/a web/node_modules linked/node_modules/a lone/node_modules build target crate/target/debug
            fill out-false __pycache__ src/__pycache__ ../shared; mv src/__pycache__/data src/__pycache__/a.pyc
            touch package.json web/package.json linked/package.json crate/Cargo.toml out-false/CACHEDIR.TAG
            mkdir by-link; touch by-link/package.json; ln -s ../../shared by-link/node_modules
            tag out-tagged; chmod 555 out-tagged; tag unignored; tag .mypy_cache; echo '*' >.mypy_cache/.gitignore
            git add -f web/node_modules/data; git init -q linked/node_modules/a
            head -c 300000 /dev/urandom | tee node_modules/big >big",
        );
        let mut expected = contents(&place.tree);
        let kept = place.put_away().unwrap();
        let dropped = [".mypy_cache", "node_modules", "out-tagged", "crate/target", "src/__pycache__"];
        assert_eq!(kept.dropped, dropped.map(PathBuf::from));
        assert!((300_000..600_000).contains(&kept.bytes), "{kept:?}");
        assert_eq!(place.put_away().unwrap(), kept);
        assert!(place.bring_back().1.contains("crate/target"));
        expected.retain(|path, _| !dropped.iter().any(|cache| path.starts_with(cache)));
        assert_eq!(contents(&place.tree), expected);
        assert_eq!(file_names(&place.root.join("shared")), ["data"]);
    }
}

#[test]
fn what_must_not_be_taken_is_refused_untouched() {
    let place = Place::with_worktree();
    place.sh(&place.root, "git clone -q main other; mkdir plain");
    let put_away = |top: &Path| place.git.put_away(&place.main, top, &place.shelf);
    assert_refused(put_away(&place.main), "main checkout");
    assert_refused(put_away(&place.root.join("other")), "main checkout");
    assert_refused(put_away(&place.root.join("plain")), "not a linked worktree");
    assert_refused(place.git.put_away(&place.main, &place.tree, &place.tree.join("shelf")), "kept in");
    for (script, cause, undo) in [
        ("git worktree lock .", "locked", "git worktree unlock ."),
        ("git worktree add -q inner", "holds another worktree", "git worktree remove inner"),
        ("git -C ../other worktree add -q ../tree/guest", "holds another worktree", "rm -r guest"),
        ("git clone -q . own; git -C own worktree add -q ../../far", "repository of another worktree", "rm -r ../far"),
        ("cp .git ../link; echo 'gitdir: ../other/.git' >.git", "another repository", "mv ../link .git"),
    ] {
        place.in_tree(script);
        assert_refused(place.put_away(), cause);
        place.assert_nothing_is_kept();
        place.in_tree(undo);
    }
    place.put_away().unwrap();
    place.in_main("git worktree add -q ../second");
    assert_refused(put_away(&place.root.join("second")), "already holds");
}

#[test]
fn a_move_that_fails_leaves_the_worktree_as_it_was() {
    let place = Place::with_worktree().with_distant_shelf();
    place.in_tree("echo staged >file; git add file; mkdir shut; touch shut/a; chmod 0 shut");
    // To root nothing is unreadable, and within one file system nothing has to be read.
    if cfg!(target_os = "linux") && place.tree.join("shut").read_dir().is_err() {
        assert_refused(place.put_away(), "cannot be read");
        place.assert_nothing_is_kept();
    }
    assert_eq!(place.in_tree("chmod 700 shut; git status -s"), "M  file\n?? shut/");
}

#[test]
fn a_worktree_whose_folder_is_gone_keeps_what_git_had() {
    for place in Place::of_each_format() {
        place.add("topic", None).unwrap();
        place.in_tree("git checkout -q --detach; edit detached; echo staged >new; git add new; rm -r ../tree");
        place.put_away().unwrap();
        place.collect_garbage();
        assert!(place.bring_back().1.contains("deleted elsewhere"));
        assert_eq!(place.in_tree("git status -s; cat file new"), "A  new\ndetached\nstaged");

        place.in_main("git worktree remove --force ../tree");
        assert_eq!(place.put_away().unwrap(), Kept::default());
        assert!(!holds_worktree(&place.shelf));
        assert_refused(place.git.bring_back(&place.shelf), "no worktree is kept");
    }
}

#[test]
fn a_push_sends_nothing_that_is_kept_and_a_purge_frees_it() {
    let place = Place::with_worktree();
    let secret = place.in_tree("edit committed; echo secret >file; git add file; git rev-parse :file");
    place.put_away().unwrap();
    let has_secret = |repository: &str| place.in_main(&format!("git -C {repository} cat-file -t {secret} || true"));
    place.in_main("git init -q --bare ../remote; git push -q --all ../remote; git push -q --tags ../remote");
    place.collect_garbage();
    assert_eq!((has_secret("."), has_secret("../remote")), ("blob".into(), "".into()));
    place.git.purge(&place.shelf).unwrap();
    place.git.purge(&place.shelf).unwrap();
    place.assert_nothing_is_kept();
    place.collect_garbage();
    assert_eq!((has_secret("."), place.in_main("git show topic:file")), ("".into(), "committed".into()));
}

#[test]
fn odd_paths_stay_data() {
    // Other systems have only names in UTF-8.
    let name: &[u8] = if cfg!(target_os = "linux") { b"-x $(a) \"b\"\n\xff" } else { b"-x $(a) \"b\"\nc" };
    let mut place = Place::new();
    let folder = place.root.join(OsStr::from_bytes(name));
    tree::rename(&place.main, &folder.join("main")).unwrap();
    (place.main, place.tree, place.shelf) =
        (folder.join("main"), folder.join(OsStr::from_bytes(name)), folder.join("shelf"));
    place.add("näme;$(x)", None).unwrap();
    place.in_tree(MESS);
    let (location, _) = place.round_trip("");
    assert_eq!((&location.top, location.branch.as_deref()), (&place.tree, Some("näme;$(x)")));
}
