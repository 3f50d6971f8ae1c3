use super::*;

#[test]
fn only_ignored_files_that_match_are_copied() {
    let place = Place::new();
    place.in_main(
        r"printf '.env*\n*.key\nlocal/\n' >.gitignore; echo tracked >.env.example; git add -f .env.example; commit more
        printf '\357\273\277.env*\r\n\r\n# keys\r\n!.env.prod\r\n/top.key\r\nlocal/\r\n!local/big\r\nnotes\r\n' >.worktreeinclude
        mkdir -p app local/inner; chmod 700 local; echo edited >.env.example
        touch .env .env.prod app/.env top.key app/top.key local/inner/a local/big notes; chmod 640 .env; chmod 755 top.key
        git init -q local/clone; touch local/clone/.env",
    );
    assert_eq!(place.add("topic", None).unwrap(), [""; 0]);
    let expected = [".env", ".env.example", ".gitignore", "app/.env", "file", "local/inner/a", "top.key"];
    assert_eq!(file_names(&place.tree), expected);
    let mode = |name| place.tree.join(name).metadata().unwrap().mode() & 0o777;
    assert_eq!([".env", "top.key", "local"].map(mode), [0o640, 0o755, 0o700]);
    assert_eq!(place.in_tree("git status -s; cat .env.example"), "tracked");
}

#[test]
fn a_large_ignored_folder_is_searched_only_where_a_pattern_names_it() {
    let place = Place::new();
    place.in_main(
        r"printf 'node_modules\ndata\nsmall\n' >.gitignore; commit more
        mkdir -p node_modules/a node_modules/b data/deep/er small; (cd data; seq 1001 | xargs touch)
        touch node_modules/a/.env node_modules/b/.env data/.env data/deep/er/x.pem small/.env",
    );
    for (patterns, expected) in [
        (".env **/*.pem", &["small/.env"][..]),
        ("node_modules/b/.env data/**/*.pem", &["data/deep/er/x.pem", "node_modules/b/.env"]),
        ("node_modules", &["node_modules/a/.env", "node_modules/b/.env"]),
    ] {
        std::fs::write(place.main.join(".worktreeinclude"), patterns.replace(' ', "\n")).unwrap();
        place.add("topic", None).unwrap();
        let mut copied = file_names(&place.tree);
        copied.retain(|name| name.contains('/'));
        assert_eq!(copied, expected, "{patterns}");
        place.git.undo_worktree(&place.main, &place.tree, true).unwrap();
    }
}

#[test]
fn no_link_is_followed_on_either_side() {
    let place = Place::new();
    place.in_main(
        r"mkdir ../outside; echo private >../outside/secret
        git checkout -qb links; ln -s ../outside config; ln -s ../outside/planted key; commit links; git checkout -q main
        printf 'config\nkey\naway\n' | tee .gitignore >.worktreeinclude; echo secret >>.worktreeinclude
        mkdir config; touch config/a key; ln -s ../outside away",
    );
    let notes = place.add("links", None).unwrap().join("\n");
    assert!(
        notes.contains("not copied: \"config/a\"") && notes.contains("not ignored on this branch: \"away\""),
        "{notes}"
    );
    assert_eq!(file_names(&place.root.join("outside")), ["secret"]);
    assert_eq!(file_names(&place.tree), ["away", "config", "file", "key"]);
    assert!(place.tree.join("away").is_symlink());
}
