use super::*;

/// Its remote has the branch `shared`, one commit ahead.
fn with_remote() -> Place {
    let place = Place::new();
    place.in_main(
        "git clone -q . ../origin; git remote add origin ../origin
        (cd ../origin; git checkout -qb shared; edit theirs; git checkout -q --detach); git fetch -q",
    );
    place
}

#[test]
fn a_new_branch_starts_at_the_head_or_the_base_and_an_old_one_where_it_is() {
    for place in Place::of_each_format() {
        place.in_main("git tag -am one v1; git branch old; git tag old; edit two");
        for (branch, base, content) in
            [("a", None, "two"), ("b", Some("v1"), "one"), ("c", Some(":/first"), "one"), ("old", Some("main"), "one")]
        {
            let notes = place.add(branch, base).unwrap();
            assert_eq!(place.in_tree("git symbolic-ref HEAD; cat file"), format!("refs/heads/{branch}\n{content}"));
            assert_eq!(notes.len(), usize::from(branch == "old"), "{notes:?}");
            place.git.undo_worktree(&place.main, &place.tree, branch != "old").unwrap();
        }
        assert_eq!(
            place.in_main("git branch --format='%(refname:lstrip=2)'; git worktree list | grep -c ."),
            "main\nold\n1"
        );
    }
}

#[test]
fn a_branch_of_a_remote_is_followed() {
    for name in ["shared", "origin/shared"] {
        let place = with_remote();
        place.add(name, None).unwrap();
        assert_eq!(place.in_tree("git rev-parse --abbrev-ref HEAD @{u}; cat file"), "shared\norigin/shared\ntheirs");
    }
    let place = with_remote();
    place.in_main("git remote add fork ../origin; git fetch -q fork");
    assert_refused(place.add("shared", None), "fork/shared, origin/shared");
    place.in_main("git config checkout.defaultRemote fork");
    place.add("shared", None).unwrap();
    assert_eq!(place.in_tree("git rev-parse --abbrev-ref @{u}"), "fork/shared");
}

#[test]
fn a_push_from_a_new_branch_does_not_land_on_its_base() {
    for base in ["origin/shared", "shared"] {
        let place = with_remote();
        place.in_main("git config push.default upstream; git config branch.autoSetupMerge always");
        place.add("mine", Some(base)).unwrap();
        assert_eq!(
            place.in_tree("cat file; edit mine; git push -q || true; git -C ../origin show shared:file"),
            "theirs\ntheirs"
        );
    }
}

#[test]
fn what_cannot_be_made_is_refused_and_leaves_nothing() {
    let place = Place::new();
    for name in ["", "-f", "--detach", "a b", "a..b", "@", "@{-1}", "HEAD", "a.lock", "a\nb"] {
        assert_refused(place.add(name, None), "cannot be the name of a branch");
    }
    for base in ["nothing", "--all", "-", "HEAD:file"] {
        assert_refused(place.add("topic", Some(base)), "no branch or commit");
    }
    assert_refused(place.add("main", None), place.main.to_str().unwrap());
    assert_refused(place.add("main/inner", None), "refs/heads/main");
    assert_refused(place.git.add_worktree(&place.main, &place.root, "topic", None), "exists already");
    assert_refused(place.git.add_worktree(&place.main, &place.main.join("file/tree"), "topic", None), "git worktree");
    assert_refused(Git(Environment::default()).add_worktree(&place.main, &place.tree, "topic", None), "not on PATH");
    assert_eq!(place.in_main("git branch; git worktree list | grep -c ."), "* main\n1");
    assert!(!place.tree.exists());
}

#[test]
fn a_repository_with_no_commit_gets_an_empty_worktree() {
    let place = Place::empty();
    place.sh(&place.root, "git init -q main");
    assert_refused(place.add("main", None), "the main checkout has");
    assert!(place.add("topic", None).unwrap()[0].contains("no commit"));
    place.in_tree("echo staged >file; git add file");
    assert_eq!(place.round_trip("").0.branch.as_deref(), Some("topic"));
    place.in_tree("commit first");
    assert_refused(place.git.add_worktree(&place.main, &place.root.join("other"), "other", None), "name a base");
}

#[test]
fn the_repository_of_the_callers_environment_is_left_alone() {
    let mut place = Place::new();
    place.sh(&place.root, "git init -q other");
    let (clean, other) = (place.git.0.clone(), place.root.join("other"));
    let before = contents(&other.join(".git"));
    for (name, path) in [("GIT_DIR", ".git"), ("GIT_INDEX_FILE", ".git/index"), ("GIT_WORK_TREE", ".")] {
        place.git.0.set(name, other.join(path));
    }
    place.add("topic", None).unwrap();
    place.put_away().unwrap();
    place.git.bring_back(&place.shelf).unwrap();
    place.git.0 = clean;
    assert_eq!(place.in_tree("git status -s; cat file"), "one");
    assert_eq!(contents(&other.join(".git")), before);
}

#[test]
fn a_hook_that_fails_or_leaves_a_job_running_does_not_hold_the_worktree_up() {
    let place = Place::new();
    place.in_main(
        r#"mkfifo ../gate; hook=.git/hooks/post-checkout
        printf '#!/bin/sh\ncat "$HOME/gate" &\nread line || echo no input >&2\nexit 3\n' >$hook; chmod +x $hook"#,
    );
    let notes = place.add("topic", None).unwrap();
    std::fs::write(place.root.join("gate"), "").unwrap();
    assert!(notes[0].contains("hook") && notes[0].contains("no input"), "{notes:?}");
    assert_eq!(place.in_tree("cat file"), "one");
}

#[test]
fn undoing_keeps_a_branch_with_commits_of_its_own() {
    let place = Place::with_worktree();
    place.in_tree("edit mine");
    place.git.undo_worktree(&place.main, &place.tree, true).unwrap();
    assert_eq!(place.in_main("git show topic:file"), "mine");
    assert_refused(place.git.undo_worktree(&place.main, &place.main, true), "main working tree");
}

#[test]
fn only_the_stale_worktree_in_the_way_is_cleared() {
    let place = Place::new();
    place.in_main("for name in topic other held; do git worktree add -q ../$name; done; git worktree lock ../held");
    place.sh(&place.root, "rm -r topic other held");
    assert_refused(place.add("held", None), "locked");
    assert!(place.add("topic", None).unwrap()[0].ends_with("forgotten it."));
    assert_eq!(place.in_main("ls .git/worktrees; git for-each-ref refs/muster"), "held\nother\ntree");
}

#[test]
fn the_commits_of_a_stale_worktree_outlive_it() {
    for place in Place::of_each_format() {
        place.add("topic", None).unwrap();
        let ids = place.in_tree(
            "git checkout -q --detach; edit detached; echo staged >file; git add file; git rev-parse HEAD :file; rm -r ../tree",
        );
        let notes = place.add("topic", None).unwrap();
        assert!(notes[0].contains("refs/muster/lost/"), "{notes:?}");
        place.collect_garbage();
        assert_eq!(place.in_main(&format!("git show -s --format=%s {}", ids.replace('\n', " "))), "detached\nstaged");
    }
}
