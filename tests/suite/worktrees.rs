//! Worktrees from a session's start to its purge. The many cases of git itself are in `src/git/tests`.

use std::fs;
use std::path::Path;

use crate::support::muster::Muster;
use crate::support::sessions::{Session, git};

fn on_branch(muster: &Muster, branch: &str) -> Session {
    muster.new_session(&["--repo", "shop", "--worktree", branch])
}

/// What a command that succeeds tells the user.
fn notes(muster: &Muster, command: &str, session: &Session) -> String {
    muster.notes(&["session", command, &session.id.to_string()])
}

fn collect_garbage(repository: &Path) {
    git(repository, &["worktree", "prune"]);
    git(repository, &["reflog", "expire", "--expire=now", "--all"]);
    git(repository, &["gc", "--prune=now"]);
}

#[test]
fn a_half_done_rebase_with_all_around_it_outlives_removal_a_restart_and_a_collection() {
    let muster = Muster::for_sessions();
    let shop = muster.root().join("shop");
    muster.write(".gitconfig", "[user]\nname = Ada\nemail = ada@example.org\n");
    muster.write("shop/.git/info/exclude", ".env\nnode_modules\nbuild\n");
    muster.write("shop/.worktreeinclude", ".env\n");
    muster.write("shop/.env", "KEY=1\n");
    let session = on_branch(&muster, "fix");
    muster.write("shop/src/cart.txt", "theirs\n");
    git(&shop, &["commit", "-am", "Theirs"]);
    muster.enter(
        session.pane(),
        "echo mine >src/cart.txt; git commit -am Mine; git rebase main; echo KEY=2 >>.env; mkdir build node_modules; \
         touch package.json build/notes node_modules/a; git add package.json; echo done >~/worked",
    );
    muster.wait_for_file("worked");
    let status = || git(&session.path, &["status", "--short", "--ignored"]);
    assert_eq!(status(), "A  package.json\nUU src/cart.txt\n!! .env\n!! build/\n!! node_modules/\n");

    assert!(notes(&muster, "remove", &session).contains("\"node_modules\" was dropped"));
    assert!(!session.path.exists() && muster.session(session.id).kept_bytes > 0);
    muster.run(&["daemon", "stop"]);
    git(&shop, &["branch", "-D", "fix"]);
    collect_garbage(&shop);

    assert!(notes(&muster, "restore", &session).contains("The branch fix had been deleted"));
    assert_eq!(status(), "A  package.json\nUU src/cart.txt\n!! .env\n!! build/\n");
    assert_eq!(fs::read_to_string(session.path.join(".env")).unwrap(), "KEY=1\nKEY=2\n");
    git(&session.path, &["add", "src"]);
    git(&session.path, &["-c", "core.editor=true", "rebase", "--continue"]);
    assert_eq!(git(&shop, &["log", "--format=%s", "fix"]), "Mine\nTheirs\nStart\n");
}

#[test]
fn a_session_whose_branch_and_folder_were_taken_comes_back_beside_them() {
    let muster = Muster::for_sessions();
    let first = on_branch(&muster, "fix");
    muster.write(first.path.join("draft"), "mine\n");
    notes(&muster, "remove", &first);
    let second = on_branch(&muster, "fix");
    muster.write(first.path.join("stranger"), "");

    assert!(notes(&muster, "restore", &first).contains("is checked out in"));
    let restored = muster.session(first.id);
    assert_eq!(restored.branch.as_deref(), Some("fix-restored"));
    assert_eq!(git(&restored.path, &["status", "--short"]), "?? draft\n");
    assert_eq!(git(&second.path, &["status", "--short", "--branch"]), "## fix\n");
    assert!(first.path.join("stranger").exists());
}

#[test]
fn a_locked_worktree_and_a_main_checkout_stay() {
    let muster = Muster::for_sessions();
    let (locked, plain) = (on_branch(&muster, "fix"), muster.new_session(&["--repo", "shop"]));
    git(&locked.path, &["worktree", "lock", "."]);
    muster.fails(&["session", "remove", &locked.id.to_string()], "is locked");
    assert_eq!(muster.session(locked.id), locked, "its agent still runs");
    assert!(notes(&muster, "remove", &plain).contains("stays"));
    muster.run(&["session", "purge", &plain.id.to_string()]);
    assert!([locked, plain].iter().all(|session| session.path.join("src/cart.txt").exists()));
}

#[test]
fn a_session_whose_worktree_is_gone_can_be_removed_and_restored() {
    let muster = Muster::for_sessions();
    let shop = muster.root().join("shop");
    for (branch, is_pruned, status) in [("listed", false, "A  staged\n"), ("pruned", true, "")] {
        let session = on_branch(&muster, branch);
        muster.write(session.path.join("staged"), "");
        git(&session.path, &["add", "."]);
        fs::remove_dir_all(&session.path).unwrap();
        if is_pruned {
            collect_garbage(&shop);
        }
        notes(&muster, "remove", &session);
        collect_garbage(&shop);
        notes(&muster, "restore", &session);
        assert_eq!(git(&session.path, &["status", "--short", "--branch"]), format!("## {branch}\n{status}"));
    }
}

#[test]
fn a_purge_frees_what_only_the_removed_session_had() {
    let muster = Muster::for_sessions();
    let (shop, session) = (muster.root().join("shop"), on_branch(&muster, "fix"));
    let objects = || {
        collect_garbage(&shop);
        git(&shop, &["cat-file", "--batch-all-objects", "--batch-check"])
    };
    let before = objects();
    muster.write(session.path.join("secret"), "secret");
    git(&session.path, &["add", "."]);
    notes(&muster, "remove", &session);
    assert_ne!(objects(), before);
    notes(&muster, "purge", &session);
    assert_eq!(objects(), before);
    assert!(!muster.paths.kept(session.id).exists());
    assert_eq!(fs::read_dir(shop.join(".git/muster-kept")).unwrap().count(), 0);
}
