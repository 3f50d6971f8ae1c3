use super::*;
use crate::git::{files, locate, survey};

#[test]
fn a_folder_is_placed_in_its_checkout_and_repository() {
    for place in Place::of_each_format() {
        place.add("topic/a", None).unwrap();
        place.in_tree("mkdir -p deep/down; ln -s tree/deep ../link");
        let at = |top: &Path, branch: Option<&str>| {
            Some(Location { top: top.into(), repository: place.main.clone(), branch: branch.map(String::from) })
        };
        assert_eq!(locate(&place.main).unwrap(), at(&place.main, Some("main")));
        assert_eq!(locate(&place.main.join(".git/refs")).unwrap(), at(&place.main, Some("main")));
        assert_eq!(locate(&place.root.join("link/down")).unwrap(), at(&place.tree, Some("topic/a")));
        place.in_tree("git checkout -q --detach");
        assert_eq!(locate(&place.tree).unwrap(), at(&place.tree, None));
        assert_eq!(locate(&place.root).unwrap(), None);
        assert_refused(locate(&place.root.join("none")), "cannot find");
    }
}

#[test]
fn bare_repositories_submodules_and_separate_git_folders_are_their_own_repository() {
    let place = Place::new();
    place.sh(
        &place.root,
        "git clone -q --bare main bare.git; git clone -q --separate-git-dir apart.git main apart
        mkdir hub; git clone -q --bare main hub/.bare; echo 'gitdir: ./.bare' >hub/.git
        git init -q outer; git -C outer submodule -q add ../main inner",
    );
    for (index, (folder, repository)) in
        [("bare.git", "bare.git"), ("hub", "hub/.bare"), ("outer/inner", "outer/inner")].into_iter().enumerate()
    {
        let (repository, top) = (place.root.join(repository), place.root.join(format!("tree{index}")));
        let found = locate(&place.root.join(folder)).unwrap().unwrap();
        assert_eq!((&found.top, &found.repository), (&repository, &repository));
        place.git.add_worktree(&repository, &top, "topic", None).unwrap();
        let expected = Location { top: top.clone(), repository: repository.clone(), branch: Some("topic".into()) };
        assert_eq!(locate(&top).unwrap().unwrap(), expected);
        let mains: Vec<_> = survey(&repository).unwrap().worktrees.iter().map(|worktree| worktree.main).collect();
        assert_eq!(mains, if folder == "outer/inner" { vec![true, false] } else { vec![false] });

        place.sh(&top, "echo staged >file; git add file");
        place.git.put_away(&repository, &top, &place.shelf).unwrap();
        assert_eq!(place.git.bring_back(&place.shelf).unwrap(), (expected, vec![]));
        assert_eq!(place.sh(&top, "git status -s"), "M  file");
    }
    let apart = place.root.join("apart");
    assert_eq!(locate(&apart).unwrap().unwrap().repository, apart);
    assert_eq!(survey(&apart).unwrap().worktrees[0].path, apart);
    // Nothing in such a git folder says where its main checkout is.
    place.git.add_worktree(&apart, &place.tree, "topic", None).unwrap();
    assert_eq!(locate(&place.tree).unwrap().unwrap().repository, place.root.join("apart.git"));
}

#[test]
fn a_survey_lists_branches_and_worktrees() {
    for place in Place::of_each_format() {
        place.in_main(
            "git branch zebra; git pack-refs --all; git update-ref refs/remotes/origin/main HEAD
            git symbolic-ref refs/remotes/origin/HEAD refs/remotes/origin/main
            git worktree add -q ../gone; rm -r ../gone; git worktree add -q --detach ../loose
            git worktree add -q ../rebasing; cd ../rebasing; edit two; git rebase -x false main || true",
        );
        let found = survey(&place.main).unwrap();
        assert_eq!(found.head.as_deref(), Some("main"));
        assert_eq!(found.branches, ["gone", "main", "rebasing", "zebra", "origin/main"]);
        let worktrees = found.worktrees.iter().map(|worktree| {
            let name = worktree.path.strip_prefix(&place.root).unwrap().to_str().unwrap();
            (name, worktree.branch.as_deref(), worktree.main, worktree.missing)
        });
        let expected = [
            ("main", Some("main"), true, false),
            ("gone", Some("gone"), false, true),
            ("loose", None, false, false),
            ("rebasing", Some("rebasing"), false, false),
        ];
        assert_eq!(worktrees.collect::<Vec<_>>(), expected);
    }
}

#[test]
fn listed_files_are_those_that_each_repository_does_not_ignore() {
    let place = Place::new();
    place.in_main(
        "printf '*.log\\nout/\\n' >.gitignore; mkdir out src; touch a.log out/junk out/kept src/new src/b.log
        git add -f out/kept; ln -s .. src/up
        git init -q nested; echo hidden >nested/.gitignore; touch nested/hidden nested/own.log",
    );
    let all = [".gitignore", "file", "nested/.gitignore", "nested/own.log", "out/kept", "src/new", "src/up"];
    assert_eq!(files(&place.main, 100).unwrap(), all);
    assert_eq!(files(&place.main, 3).unwrap(), all[..3]);
    assert_eq!(files(&place.main.join("src"), 100).unwrap(), ["new", "up"]);
    let outside = files(&place.root, 100).unwrap();
    assert_eq!((outside[0].as_str(), outside.len()), (".gitconfig", all.len() + 1));
}
