use super::*;

#[test]
fn the_users_branch_is_never_moved() {
    for (meanwhile, note, branch) in [
        ("git branch -D a/topic", "had been deleted", "a/topic"),
        ("git branch -f a/topic main", "has moved", "a/topic-restored"),
        ("git checkout -q a/topic", "is checked out in", "a/topic-restored"),
        ("git checkout -q a/topic; edit theirs; git branch a/topic-restored", "checked out", "a/topic-restored-2"),
        ("git checkout -q a/topic; git rebase -x false main || true", "is checked out in", "a/topic-restored"),
        ("git branch -D a/topic; git branch a", "in the way", "a-topic-restored"),
    ] {
        for place in Place::of_each_format() {
            place.add("a/topic", None).unwrap();
            place.in_tree(MESS);
            let list = "git for-each-ref refs/heads";
            let (location, notes) = place.round_trip(&format!("{meanwhile}; {list} >../before"));
            assert!(notes.contains(note), "{notes}");
            assert_eq!(location.branch.as_deref(), Some(branch));
            assert_eq!(place.in_main(&format!("{list} | grep -v '{branch}$'")), place.in_main("cat ../before"));
        }
    }
}

#[test]
fn ending_a_restored_rebase_does_not_move_the_users_branch() {
    for (end, log) in [("--abort", "mine first"), ("--skip", "theirs first")] {
        let place = Place::with_worktree();
        place.in_main("edit theirs");
        place.in_tree("edit mine; git rebase main || true");
        place.round_trip("git checkout -q topic; edit later");
        place.in_tree(&format!("git rebase {end}"));
        assert_eq!(
            place.in_tree("git branch --show-current; echo $(git log --format=%s)"),
            format!("topic-restored\n{log}")
        );
        assert_eq!(place.in_main("git status -s; git show topic:file"), "later");
    }
}

#[test]
fn submodule_work_comes_back_also_to_another_path() {
    for (meanwhile, name) in [
        ("", "tree"),
        ("git worktree add -q -b second ../elsewhere/tree", "tree"),
        ("git worktree add -q -b second ../tree", "tree-2"),
        ("git worktree add -q -b second ../tree; rm -r ../tree; git worktree lock ../tree", "tree-2"),
    ] {
        let place = Place::new();
        place.sh(
            &place.root,
            "git clone -q main leaf; git clone -q main library; (cd library; git submodule -q add ../leaf; commit leaf)
            cd main; git submodule -q add ../library deps/library; commit library",
        );
        place.add("topic", None).unwrap();
        place.in_tree(
            "git submodule -q update --init --recursive; cd deps/library; edit unpushed; echo stashed >file; git stash -q
            cd leaf; git sparse-checkout set src; edit deep; echo staged >file; git add file",
        );
        let (location, notes) = place.round_trip(meanwhile);
        assert_eq!((&location.top, notes.contains("is taken")), (&place.root.join(name), name != "tree"));
        let show = "cd deps/library; git show HEAD:file stash:file; cd leaf; git show HEAD:file :file; git rev-parse --show-toplevel";
        let expected = format!("unpushed\nstashed\ndeep\nstaged\n{}/deps/library/leaf", location.top.display());
        assert_eq!(place.sh(&location.top, show), expected);
        assert!(place.in_main("git worktree list").contains(&format!("{} ", location.top.display())));
    }
}

#[test]
fn the_shelf_outlasts_a_repository_that_is_away() {
    let place = Place::with_worktree();
    place.in_tree("echo work >new");
    place.put_away().unwrap();
    place.sh(&place.root, "mv main away");
    assert_refused(place.git.bring_back(&place.shelf), "files are in");
    place.sh(&place.root, "mv away main");
    place.bring_back();
    assert_eq!(place.in_tree("cat new"), "work");

    place.put_away().unwrap();
    place.sh(&place.root, "rm -rf main");
    place.git.purge(&place.shelf).unwrap();
    assert!(!place.shelf.exists());
}

#[test]
fn sparse_shallow_and_partial_clones_come_back_without_their_remote() {
    for options in ["--depth 1", "--filter=blob:none"] {
        let place = Place::new();
        place
            .in_main("mkdir near far; echo a >near/a; echo b >far/b; edit two; git config uploadpack.allowFilter true");
        place.sh(
            &place.root,
            &format!(
                "mv main origin; git clone -q --sparse {options} file://$PWD/origin main
                git -C main sparse-checkout set --sparse-index near"
            ),
        );
        place.add("topic", None).unwrap();
        place.in_tree("echo staged >near/a; git add near; mv ../origin ../unreachable");
        place.round_trip("");
        assert_eq!(file_names(&place.tree), ["file", "near/a"]);
    }
}

#[test]
fn the_locks_of_a_git_that_was_killed_do_not_come_back() {
    let place = Place::with_worktree();
    place.in_main("cd .git/worktrees/tree; touch index.lock HEAD.lock");
    place.round_trip("git checkout -q topic");
    assert_eq!(place.in_tree("edit again; git show HEAD:file"), "again");
}
