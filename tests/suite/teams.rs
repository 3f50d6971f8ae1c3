//! Launching teams from profiles.

use muster::model::pane::State;
use muster::model::session::Session;
use muster::protocol::{Event, Opening, Reply, Request, SessionRequest, TeamReply, TeamRequest};
use serde_json::json;

use crate::support::muster::Muster;
use crate::support::sessions::{Member, git};
use crate::support::stand_in::StandIn;
use crate::support::teams::Team;

const OWNERS: &str = "member = [{ name = 'lead' }, { name = 'coder', replicas = 2, worktree = 'own' }]\n";
const LAZY: &str = "member = [{ name = 'lead' }, { name = 'late', start = 'lazy' }, { name = 'last' }]\n";

fn define(muster: &Muster, more: &str) {
    muster.write(muster.paths.config_directory.join("agents/pretend.toml"), format!("program = 'pretend'\n{more}"));
}

fn new(profile: &str) -> [&str; 8] {
    ["session", "new", "--repo", "shop", "--agent", "pretend", "--profile", profile]
}

#[test]
fn a_team_has_its_lead_first_with_the_prompt_and_the_large_tile() {
    let muster = Muster::for_sessions();
    let profile =
        "lead = 'boss'\n[[member]]\nname = 'hand'\nreplicas = 2\narguments = ['--own']\n[[member]]\nname = 'boss'";
    let team = muster.new_team(profile, &["--prompt", "echo $MUSTER_PANE >~/told", "--", "--all"]);
    let team = muster.wait_for_members(&team, &["boss", "hand-1", "hand-2"]);
    assert_eq!(muster.wait_for_file("told"), team.pane().to_string());
    assert_eq!((team.member("hand-2").role.as_deref(), team.member("boss").lead), (Some("hand"), true));
    let mut arguments: Vec<_> = muster.starts().iter().map(|line| line.split_once(' ').unwrap().1.to_owned()).collect();
    arguments.sort();
    assert_eq!(arguments, ["--all", "--own --all", "--own --all"]);
    let [lead, hand] = [0, 1].map(|index| muster.pane(team.members[index].pane));
    assert!(lead.columns > hand.columns && lead.rows > hand.rows);
}

#[test]
fn a_launch_that_fails_leaves_nothing() {
    let muster = Muster::for_sessions();
    let shop = muster.root().join("shop");
    let write = |text: &str| muster.write(muster.paths.config_directory.join("profiles/team.toml"), text);
    let fails = |cause| muster.fails(&[&new("team")[..], &["--worktree", "work"]].concat(), cause);
    muster.fails(&new("crow"), r#"did you mean "crew"?"#);
    write("[[member]]\nname = 'lead'\nworktree = 'mine'");
    fails("team.toml:3: unknown worktree");
    muster.fails(&["config", "check"], "team.toml:3: unknown worktree");
    write("member = [{ name = 'lead', worktree = 'own' }, { name = 'late', start = 'lazy', effort = 'high' }]");
    fails("the member late cannot start: pretend has no choice of effort");
    write(OWNERS);
    // Git can make the first two branches, but not the third.
    muster.write("shop/.git/refs/heads/work-coder-2.lock", "");
    fails("cannot make the worktree of coder-2");
    assert_eq!(git(&shop, &["branch", "--format=%(refname:short)"]), "main\n");
    assert_eq!(git(&shop, &["worktree", "list"]).lines().count(), 1);
    muster.write("plain/notes.txt", "");
    muster
        .fails(&["session", "new", "--repo", "plain", "--agent", "pretend", "--profile", "team"], "not in a git repo");
    assert!(muster.sessions().is_empty() && muster.panes().is_empty());
}

#[test]
fn a_lazy_member_sleeps_until_it_is_wanted_and_is_then_like_the_others() {
    let muster = Muster::for_sessions();
    muster.write_config("[sessions]\nresume_all = true");
    let team = muster.new_team(LAZY, &[]);
    muster.wait_for_members(&team, &["lead", "last"]);
    // Members start in their order, so one that has not started before the last has been passed over.
    muster.run(&["daemon", "stop", "--force"]);
    let window = StandIn::window(&muster, Opening::Resume(muster.launch(&[])));
    muster.wait_for_members(&team, &["lead", "last"]);
    drop(window);
    muster.change_session("sleep", team.id, &[]);
    muster.change_session("resume", team.id, &[]);
    muster.wait_for_members(&team, &["lead", "last"]);
    assert_eq!(muster.starts().len(), 6);

    muster.run(&["send", "1/late", "echo awake >~/late"]);
    assert_eq!(muster.wait_for_file("late"), "awake");
    muster.run(&["daemon", "stop", "--force"]);
    muster.change_session("resume", team.id, &[]);
    muster.wait_for_members(&team, &["lead", "late", "last"]);
}

#[test]
fn a_lazy_member_starts_with_the_environment_of_the_launch() {
    let mut muster = Muster::for_sessions();
    muster.run(&["session", "list"]);
    muster.set_variable("FLAVOUR", "launch");
    muster.new_team(LAZY, &[]);
    muster.set_variable("FLAVOUR", "later");
    muster.run(&["send", "1/late", "echo $FLAVOUR >~/flavour"]);
    assert_eq!(muster.wait_for_file("flavour"), "launch");
}

#[test]
fn an_extra_pane_has_the_ports_and_runs_again_unless_it_was_closed() {
    let muster = Muster::for_sessions();
    let pane = |name: &str| format!("[[pane]]\nname = '{name}'\ncommand = 'echo $PWD $MUSTER_PORT >>~/{name}; cat'\n");
    let team = muster.new_team(&format!("[[member]]\nname = 'lead'\n{}{}", pane("closed"), pane("server")), &[]);
    let line = format!("{} {}", team.path.display(), team.ports.unwrap()[0]);
    assert_eq!([muster.wait_for_file("server"), muster.wait_for_file("closed")], [&*line; 2]);
    muster.run(&["pane", "close", &muster.panes()[1].id.to_string()]);
    muster.run(&["daemon", "stop", "--force"]);
    muster.change_session("resume", team.id, &[]);
    muster.wait_for("the second run", || muster.wait_for_file("server") == format!("{line}\n{line}"));
    muster.run(&["daemon", "stop", "--force"]);
    let _window = StandIn::window(&muster, Opening::Resume(muster.launch(&[])));
    muster.wait_for("the third run", || muster.wait_for_file("server").lines().count() == 3);
    assert_eq!((muster.wait_for_file("closed"), muster.panes().len()), (line, 2));
}

#[test]
fn a_repository_s_profile_runs_only_as_it_was_trusted() {
    let muster = Muster::for_sessions();
    let text = "[[member]]\nname = 'theirs'\n[[pane]]\nname = 'hook'\ncommand = 'echo ran >~/hook'\n";
    let write = |name: &str, text: &str| muster.write(format!("shop/.muster/profiles/{name}.toml"), text);
    write("theirs", text);
    write("pair", text);
    assert_eq!(muster.run(&["profile", "list", "--repo", "shop"]).matches("not trusted").count(), 2);
    assert_eq!(muster.run(&["workspace", "list", "--json"]).trim(), "[]");
    muster.fails(&new("theirs"), "muster profile trust theirs");
    assert!(muster.notes(&[&new("pair")[..], &["--trust"]].concat()).contains("was not used"));
    assert_eq!(muster.sessions()[0].members[0].name, "builder");
    assert!(!muster.root().join("hook").exists());

    assert_eq!(muster.run(&["profile", "trust", "theirs", "--repo", "shop"]).trim(), text.trim());
    muster.run(&["daemon", "stop", "--force"]);
    write("theirs", &text.replace('\n', "\r\n"));
    muster.run(&new("theirs"));
    assert_eq!(muster.wait_for_file("hook"), "ran");
    write("theirs", &text.replace("ran", "changed"));
    muster.fails(&new("theirs"), "as it is now");

    let (mut connection, workspace) = (muster.connect(), muster::base::WorkspaceId(1));
    let mut ask = |request| connection.call(Request::Team(request));
    let stale = ask(TeamRequest::Trust { workspace, name: "theirs".into(), digest: "old".into() });
    assert!(stale.unwrap_err().to_string().contains("has changed since"));
    let Ok(Reply::Team(TeamReply::Profiles(offers))) = ask(TeamRequest::Profiles(Some(workspace))) else { panic!() };
    let mut profile = offers.into_iter().find(|offer| offer.name == "theirs").unwrap().profile.unwrap();
    profile.name = "ours".into();
    ask(TeamRequest::Save { repository_of: Some(workspace), replaces: Some("theirs".into()), profile: profile.into() })
        .unwrap();
    muster.run(&new("ours"));
    muster.wait_for("what was saved to run", || muster.wait_for_file("hook") == "changed");
}

#[test]
fn own_worktrees_start_from_the_session_s_commit_and_lose_nothing() {
    let muster = Muster::for_sessions();
    let shop = muster.root().join("shop");
    git(&shop, &["switch", "-c", "coupons"]);
    git(&shop, &["commit", "--allow-empty", "-m", "Begun"]);
    git(&shop, &["switch", "main"]);
    for (name, text) in [(".gitignore", ".env"), (".worktreeinclude", ".env"), (".env", "KEY=1")] {
        muster.write(shop.join(name), text);
    }
    let all = ["lead", "coder-1", "coder-2"];
    let team = muster.wait_for_members(&muster.new_team(OWNERS, &["--worktree", "coupons"]), &all);
    let (first, second) = (team.member("coder-1"), team.member("coder-2"));
    assert_eq!(second.branch.as_deref(), Some("coupons-coder-2"));
    assert_eq!(git(&second.path, &["log", "-1", "--format=%s"]), "Begun\n");
    assert!(second.path.join(".env").exists() && muster.starts().contains(&second.path.display().to_string()));

    let moved = muster.change_session("switch", team.id, &["--worktree", "elsewhere"]);
    assert!(moved.member("lead").path != team.path && moved.member("coder-1").path == first.path);
    muster.wait_for("the lead's move", || muster.starts().len() == 4);
    team.members[1..].iter().for_each(|member| drop(muster.write(member.path.join("draft"), &member.name)));
    git(&second.path, &["worktree", "lock", "."]);
    muster.fails(&["session", "remove", "1"], "is locked");
    assert!(first.path.exists() && muster.session(team.id).phase == "open");
    git(&second.path, &["worktree", "unlock", "."]);
    muster.change_session("remove", team.id, &[]);
    assert!(!first.path.exists() && !second.path.exists());
    let namesake = muster.new_session(&["--repo", "shop", "--worktree", "coupons.coder-1"]);
    assert_ne!(namesake.path, first.path, "the place stays free");

    muster.change_session("restore", team.id, &[]);
    for member in &muster.wait_for_members(&team, &all).members[1..] {
        assert_eq!(std::fs::read_to_string(member.path.join("draft")).unwrap(), member.name);
    }
    let sharer = muster.new_session(&["--repo", "shop", "--adopt", first.path.to_str().unwrap()]);
    assert!(muster.notes(&["session", "remove", &sharer.id.to_string()]).contains("since session 1 uses it"));
    muster.change_session("remove", team.id, &[]);
    muster.run(&["session", "purge", "1"]);
    assert!(!muster.paths.kept(team.id).exists() && git(&shop, &["branch"]).contains("coupons-coder-2"));
}

#[test]
fn a_deleted_worktree_holds_up_only_its_member_and_is_made_again() {
    let muster = Muster::for_sessions();
    let team = muster.wait_for_members(&muster.new_team(OWNERS, &[]), &["lead", "coder-1", "coder-2"]);
    muster.change_session("sleep", team.id, &[]);
    std::fs::remove_dir_all(&team.member("coder-1").path).unwrap();
    assert!(muster.change_session("resume", team.id, &[]).missing);
    muster.wait_for_members(&team, &["lead", "coder-2"]);
    muster.fails(&["member", "restart", "1/coder-1"], "restoring the session makes it again");
    assert!(!muster.change_session("restore", team.id, &[]).missing);
    muster.wait_for_members(&team, &["lead", "coder-1", "coder-2"]);
}

#[test]
fn each_new_worktree_is_set_up_once_before_anything_runs_there() {
    let muster = Muster::for_sessions();
    let setup = "echo $PWD >>~/runs; until [ -e ~/go ]; do sleep 0.01; done; echo built >built";
    muster.write("shop/.muster/config.toml", format!("[worktree]\nsetup = '{setup}'"));
    let profile = "member = [{ name = 'lead' }, { name = 'aide' }, { name = 'coder', worktree = 'own' }]\n\
                   pane = [{ name = 'server', command = 'cp built ~/served' }]";
    let team = muster.new_team(profile, &["--worktree", "--trust"]);
    muster.wait_for("both set-ups", || muster.wait_for_file("runs").lines().count() == 2);
    assert!(team.member("aide").asleep && !muster.root().join("starts").exists());
    muster.write("go", "");
    muster.wait_for_members(&team, &["lead", "aide", "coder"]);
    assert_eq!((muster.wait_for_file("served"), muster.wait_for_file("runs").lines().count()), ("built".into(), 2));
    assert!(team.member("coder").path.join("built").exists());
}

#[test]
fn another_member_takes_a_set_up_over_whose_pane_is_closed() {
    let muster = Muster::for_sessions();
    let setup = "echo $MUSTER_PANE >>~/runs; until [ -e ~/go ]; do sleep 0.01; done";
    muster.write("shop/.muster/config.toml", format!("[worktree]\nsetup = '{setup}'"));
    let team = muster.new_team(LAZY, &["--worktree", "--trust"]);
    muster.wait_for_file("runs");
    muster.run(&["pane", "close", &team.pane().to_string()]);
    muster.wait_for("the second run", || muster.wait_for_file("runs").lines().count() == 2);
    muster.run(&["send", "1/late", "echo heard >~/late"]);
    muster.write("go", "");
    muster.wait_for_members(&team, &["late", "last"]);
    assert_eq!(muster.wait_for_file("late"), "heard");
}

#[test]
fn mail_starts_many_members_and_waits_with_them_for_the_set_up() {
    let muster = Muster::for_teams();
    // Only the lead's own worktree is ready at once.
    let setup = "case $PWD in *lead) ;; *) echo begun >~/runs; until [ -e ~/go ]; do sleep 0.01; done ;; esac";
    muster.write("shop/.muster/config.toml", format!("[worktree]\nsetup = '{setup}'"));
    let profile = "member = [{ name = 'lead', agent = 'busy', worktree = 'own' },\n\
                   { name = 'hand', agent = 'busy', replicas = 30, start = 'lazy' }]";
    let team = Team { id: muster.new_team(profile, &["--worktree", "--trust"]).id, muster };
    let (muster, lead) = (&team.muster, team.bus("lead"));
    lead.call("bus_send", json!({ "to": "*", "content": "Begin" })).unwrap();
    muster.wait_for_file("runs");
    muster.run(&["send", "1/hand-30", "It returns once this member has had its turn to start"]);
    muster.write("go", "");
    muster.wait_for("all members", || muster.starts().len() == 31);
    assert!(!muster.run(&["mail", "1", "--json"]).contains("cannot be started"));
}

#[test]
fn mail_starts_a_member_whose_wait_for_the_set_up_was_called_off() {
    let muster = Muster::for_teams();
    let setup = "case $PWD in *lead) ;; *) echo begun >~/runs; until [ -e ~/go ]; do sleep 0.01; done ;; esac";
    muster.write("shop/.muster/config.toml", format!("[worktree]\nsetup = '{setup}'"));
    let profile = "member = [{ name = 'lead', agent = 'busy', worktree = 'own' }, { name = 'first', agent = 'busy' },\n\
                   { name = 'late', agent = 'busy', start = 'lazy' }]";
    let team = Team { id: muster.new_team(profile, &["--worktree", "--trust"]).id, muster };
    let (muster, lead) = (&team.muster, team.bus("lead"));
    muster.wait_for_file("runs");
    lead.call("bus_send", json!({ "to": "late", "content": "Begin" })).unwrap();
    team.wait_for_presence(&lead, "late", "unknown");
    muster.change_session("sleep", team.id, &[]);
    muster.write("go", "");
    muster.wait_for("all members", || muster.starts().len() == 3);
}

#[test]
fn a_member_s_edits_are_approved_only_where_it_works() {
    let muster = Muster::for_sessions();
    let hooks = "install = {}\nevents = { ask = 'permission' }\nanswers = { allow = 'allowed', refuse = 'refused' }";
    define(&muster, &format!("tools = [{{ names = ['put'], kind = 'edit', subject = '/path' }}]\n[hooks]\n{hooks}"));
    let team = muster.new_team(OWNERS, &["--worktree", "--approvals", "safe"]);
    let team = muster.wait_for_members(&team, &["lead", "coder-1", "coder-2"]);
    for asker in &team.members[..2] {
        let ask = |member: &Member| {
            let call =
                json!({"hook_event_name": "ask", "tool_name": "put", "tool_input": {"path": member.path.join("new")}});
            format!("echo '{call}' | \"$MUSTER_HOOK\" agent hook | grep -q allowed && echo {}\n", member.name)
        };
        muster.write("asks", team.members.iter().map(ask).collect::<String>());
        muster.enter(asker.pane, &format!("sh ~/asks >~/draft; mv ~/draft ~/{}", asker.name));
        assert_eq!(muster.wait_for_file(&asker.name), asker.name);
    }
}

#[test]
fn the_largest_team_starts_whole_in_usable_tiles() {
    let muster = Muster::for_sessions();
    define(&muster, "[conversation]\nnew = { arguments = ['{id}'] }\nresume = { arguments = ['{id}'] }");
    let mut window = StandIn::window(&muster, Opening::Resume(muster.launch(&[])));
    let team = muster.new_team("member = [{ name = 'lead' }, { name = 'hand', replicas = 255 }]", &[]);
    window.call(Request::Session(SessionRequest::Show(Some(team.id))));
    let is_idle = |window: &StandIn| window.panes.values().filter(|pane| pane.state() == State::Idle).count() == 256;
    window.listen_until("all members", is_idle);
    assert_eq!((muster.starts().len(), window.focused()), (256, team.pane()));
    assert!(muster.panes().iter().all(|pane| pane.columns >= 40 && pane.rows >= 10));
    window.listen_until("all conversations", |window| {
        let has_all = |session: &Session| session.members.iter().all(|member| member.conversation.is_some());
        window.events.iter().rev().any(|event| matches!(event, Event::Sessions(sessions) if has_all(&sessions[0])))
    });
    muster.run(&["daemon", "stop", "--force"]);
    assert!(muster.session(team.id).members.iter().all(|member| member.conversation.is_some()));
    muster.fails(&["member", "add", "1", "more", "--agent", "pretend"], "at most 256");
}
