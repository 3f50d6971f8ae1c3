## The window

product = Muster
window-title = { $pane } — Muster
sidebar = Sessions and panes
sidebar-archive = Archived
sidebar-loose = No session
sidebar-loose-tab = No session · { $tab }
sidebar-fold = Show or hide its tasks
sidebar-fold-team = { $count ->
        [one] Show or hide its member
       *[other] Show or hide its { $count } members
    }
sidebar-more = { $count } more
close = Close
key-space = Space
sidebar-elsewhere = Elsewhere
divider = Divider
scroll = Scroll
scrollback = Scrollback
menu = Menu
zoomed = Zoomed
pane-size = { $columns } × { $rows }
lines-below = { $count ->
        [one] 1 line below
       *[other] { $count } lines below
    }
cancel = Cancel
key-enter = Enter
key-escape = Esc
empty-title = Give an agent a task
empty-text = Each session has its own branch, and keeps running when this window closes.
empty-session = Nothing runs in this session.
empty-missing = Its worktree is gone. Restoring makes it again.
empty-first-step = New shell

## Pages

page-workbench = Workbench
page-wall = Wall
page-board = Board
page-mailbox = Mailbox

## The wall

wall-all = All
wall-chip = { $name }: { $count }
wall-filters = Filters
wall-filter = Filter by name  /
wall-filter-mode = Filter
wall-filter-keys = Name, session, CLI, workspace or branch    Enter keeps it    Esc clears it
wall-larger = Larger tiles
wall-smaller = Smaller tiles
wall-sort = Sort now
wall-typing = Typing
wall-typing-into = Typing into { $who }
wall-typing-keys = Every key goes to it    { $keys } stops
wall-stop-typing = Stop typing
wall-keys = Arrows move    Enter types here    z zooms    Shift Enter goes there    Tab state    / filter
wall-zoom-keys = Enter types here    Arrows next agent    z or Esc back to the wall    Shift Enter goes there
wall-answer-keys = y, n or a digit answers    Enter types here    z zooms    Arrows move    Esc hides it
wall-asked-keys = Space shows what it asks    Enter types here    z zooms    Arrows move
wall-gone = Closed
wall-empty = Every agent, on one wall
wall-empty-text = Each agent of every workspace gets a live tile here. Those that need you come first.
wall-no-match = No agent matches
wall-no-match-text = The state or the text above hides them all.
wall-clear = Show all

## States

state-idle = Idle
state-working = Working
state-blocked = Needs you
state-done = Done
state-error = Failed
state-unknown = Unknown
state-stalled = Stalled
state-rate-limited = Rate limit
state-progress = { $state } { $percent }%
need-permission = permission
need-question = question
need-trust = trust
need-auth = sign-in
needs-you-count = { $count ->
        [one] 1 needs you
       *[other] { $count } need you
    }
nobody-needs-you = Nothing needs you
exit-clean = Exited
exit-code = Exited with { $code }
exit-signal = Ended by signal { $signal }
exit-asleep = Asleep
exit-panic = Crashed
exit-hint = Enter closes this pane
exit-hint-mail = Mail, a task or Enter starts it
exit-hint-wake = Enter starts it again
reset-unknown = The reset time is not known
reset-in = Resets in { $wait }
reset-past = The limit has reset
reset-goes-on = Goes on at the reset, in { $wait }
mode-bypass = bypass
held-count = { $count } held
held-because = { $count } held: { $why }
hold-starting = the agent is not ready
hold-dialog = the agent is asking
hold-working = the agent is working
hold-unknown = its state is unknown
hold-draft = you have typed there
hold-unconfirmed = it was not taken
hold-paused = the agent is paused
age-now = now
age-minutes = { $count }m
age-hours = { $count }h
age-days = { $count }d
size-kibibytes = { $count } KiB
size-mebibytes = { $count } MiB
size-gibibytes = { $count } GiB

## The new-session form

launch-title = New session
launch-team-title = New team
launch-team-prompt = What should the team do? This goes to its lead.
launch-hidden-profile = The repository has its own profile of this name. That is used once you have trusted it, under “Team profiles”.
launch-no-profile = Choose a profile that can be read, or one agent.
launch-add-title = Add an agent
launch-next-prompt = Type the next task meanwhile, or wait
launch-own-default = The agent's default
launch-other-folder = Open a folder…
launch-absent = not installed
launch-broken = broken definition
launch-bypass-note = asks for nothing
launch-head = { $branch } (checked out)
launch-skip-setup = Do not run it
launch-trust-setup = Trust it and run it
launch-start = Start
launch-add = Add
launch-anyway = Start anyway
launch-hide = Hide
launch-keys = Tab next     Shift Enter new line
launch-choice-keys = Tab next     ← → change     Space or a letter lists
launch-looking = Looking at the folder and the agents…
launch-making = { $count ->
        [one] Starting “{ $task }”…
       *[other] Starting { $count } sessions…
    }
launch-started = Started: { $title }
launch-install = { $agent } is not installed. { $hint }
launch-slow = The folder or the agents are still being looked at. Press Enter again to start.
launch-more = { $count ->
        [one] 1 more line: PgDn
       *[other] { $count } more lines: PgDn
    }
launch-no-agent = Choose an agent that is installed.
launch-bypass = In this mode the agent runs commands and changes files without asking.
launch-untrusted = { $folder } wants this command run in each new worktree. It runs only if you trust it under “Set-up”.
launch-memory = This agent needs about { $needed } of memory, and { $free } is free. Put other sessions to sleep, or start it anyway.
launch-failed = The session did not start
launch-failed-why = Your task is kept in the form ({ $keys }). { $cause }
site-new = A new branch
site-new-note = in its own worktree
site-new-named = New branch “{ $branch }”
site-folder = The folder itself
site-folder-on = The folder itself, on { $branch }
site-folder-note = no worktree
site-worktree-note = existing worktree
site-branch-note = branch, in a new worktree
site-no-repository = This folder is in no git repository
level-configured = { $level }, as configured
level-off = Off
level-safe = Safe
level-full = Full
level-off-means = only your own rules approve
level-safe-means = reads and edits in the worktree
level-full-means = all that no rule denies

## The slots of forms

field-value = { $field }: { $value }
field-keys = Tab next
field-not-a-count = { $field } must be a whole number, and “{ $value }” is not one.
field-prompt = What should the agent do?
field-team = Team
field-team-none = None: one agent
field-team-edit = Edit the profiles…
field-workspace = Workspace
field-agent = Agent
field-agent-open = Chosen at launch
field-model = Model
field-effort = Effort
field-mode = Permissions
field-approvals = Approvals
field-site = Work in
field-branch = Branch
field-branch-placeholder = Named after the task
field-base = Base
field-setup = Set-up
field-name = Name
field-name-placeholder = A short name
field-place = Saved
field-place-own = For me
field-place-repository = In { $workspace }
field-place-help = Your own profiles are there in every workspace. One in a repository can be committed and shared.
field-description = Description
field-description-placeholder = What this team is good for
field-lead = Lead
field-lead-help = The lead gets your task, and hears when a worker finishes. Its role has one replica.
field-layout = Layout
field-layout-main = The lead large
field-layout-grid = Grid
field-layout-columns = Columns
field-layout-rows = Rows
field-native = Runs on
field-native-off = TeamBus
field-native-on = The CLI's own teams
field-native-help = TeamBus joins any agent CLIs. The CLI's own teams are Claude Code's, whose lead starts its teammates itself.
field-native-means = It runs as the CLI's own team, without TeamBus.
field-delegate-only = The lead
field-delegate-only-off = May work too
field-delegate-only-on = Only delegates
field-delegate-only-help = A lead that only delegates may not edit files, run commands or hold a task.
field-delegate-only-means = The lead only delegates.
field-blocking-waits = Waits last
field-blocking-waits-off = A moment
field-blocking-waits-on = As long as allowed
field-blocking-waits-help = A member that waits for mail either gets an answer after a moment, or stays in the wait for as long as its CLI allows.
field-wait-before-stop = After a turn
field-wait-before-stop-off = A member rests
field-wait-before-stop-on = It waits for mail
field-wait-before-stop-help = A member that rests is woken by its next mail. One that waits does not end its turn.
field-longest-exchange = Reply limit
field-longest-exchange-placeholder = No limit
field-longest-exchange-help = Members are paused once this many messages have answered one another, with no word from you and no task finished.
field-template = Role
field-template-none = A new role
field-replicas = Replicas
field-replicas-placeholder = 1
field-replicas-help = How many members have this role. Several are numbered: dev-1, dev-2.
field-capabilities = Capabilities
field-capabilities-placeholder = rust, review
field-capabilities-help = Put a comma between them. A task that requires some goes only to a member that has them.
field-own-worktree = Works in
field-own-worktree-off = The shared worktree
field-own-worktree-on = Its own worktree
field-own-worktree-help = In its own worktree, a member has its own branch, and no other member's edits get in its way.
field-lazy = Starts
field-lazy-off = At once
field-lazy-on = For mail or a task
field-instructions = Role prompt
field-instructions-placeholder = What this member is for, and how it should work
field-command = Command
field-command-placeholder = A shell line, such as npm run dev. With none, the pane is your shell.

## Profiles and members

profile-built-in = built in
profile-own = yours
profile-repository = repository
profile-untrusted = not trusted
profile-broken = broken
profile-from-muster = Built into Muster.
profile-from = From { $path }
profile-from-untrusted = From { $path }. It runs only once you have read and trusted it.
profile-mend = Mend the file in a text editor, then open this again.
profile-unknown-agent = Muster knows no agent called “{ $agent }”.
profile-leads = leads
profile-any-agent = any agent
profile-own-worktree = own worktree
profile-lazy = starts when needed
profile-shell = a shell
profile-arguments = “{ $role }” gives its CLI these arguments:
profile-servers = “{ $role }” connects to these MCP servers:
team-tab = { $others ->
        [0] { $name }
       *[other] { $name } +{ $others }
    }
role-lead = lead
role-worker = worker
review-title = Trust this profile?
review-text = This file comes with the repository. Once you trust it, it chooses the agents, their prompts and permissions, and commands that run as you. If it changes, you are asked again.
review-no-dangers = It has no commands, arguments or servers, and sets no permission mode.
review-command = The pane “{ $pane }” runs this command:
review-mode = “{ $role }” runs in the permission mode “{ $mode }”.
review-bypass = “{ $role }” runs in the mode “{ $mode }”: it runs commands and changes files without asking.
review-hidden = The file has invisible characters. Each is shown by its number, as in ‹U+200B›.
review-hidden-prompt = The prompt of “{ $role }” has invisible characters:
review-more = Read to the end to trust it: PgDn, { $count } more lines
review-trust = Trust
review-start = Trust and start
review-key = Ctrl Y
shelf-title = Team profiles
shelf-filter = Filter
shelf-keys = ↑ ↓ choose
shelf-edit = Edit
shelf-review = Review
shelf-start-key = Ctrl T
shelf-new = New
shelf-new-key = Ctrl N
shelf-duplicate = Duplicate
shelf-duplicate-key = Ctrl D
shelf-delete = Delete
shelf-delete-key = Ctrl R
shelf-delete-title = Delete the profile “{ $name }”?
shelf-delete-text = This deletes { $path }, and cannot be undone. Teams that were made from it go on.
shelf-not-own = Only your own profiles are deleted here.
shelf-unsaved = not saved
shelf-unsaved-text = These edits are not saved. They are kept for as long as this window is open.
shelf-discard = Discard
shelf-discard-title = Discard these edits?
shelf-discard-text = What is saved stays as it is.
editor-title = Edit profile
editor-new-title = New profile
editor-profile-name = my-team
editor-pane-name = server
editor-team = The team
editor-roles = Roles
editor-panes = Panes
editor-add-role = Add a role
editor-add-pane = Add a pane
editor-up = Move up
editor-down = Move down
editor-remove = Remove
editor-put-back = Put back
editor-put-back-key = Ctrl B
editor-part-keys = Ctrl ↑ ↓ choose
editor-move-keys = Alt ↑ ↓ reorder
editor-built-in = Saving makes your own copy. With the same name, it takes the built-in one's place.
editor-saving = Saving…
editor-not-saved = The profile “{ $name }” was not saved
member-add-title = Add a member
member-swap-title = Swap the CLI of { $name }
member-swap = Swap
member-swap-text = It keeps its name, role prompt, worktree, mail and tasks. Another CLI starts a new conversation.
member-remove-title = Remove { $name } from the team?
member-remove-text = Its agent ends, and its tasks go back to the board. No work in its worktree is lost.
member-remove = Remove
member-lazy = Mail or a task starts this member.
member-start = Start now
no-team = No team is on view
no-team-why = Switch to one first, or start one with “New team”.
no-member = This is no member of the team
no-member-why = Focus a member's pane, or use its menu in the sidebar.

## The first-run screen

welcome-title = Welcome to Muster
welcome-text = Muster is a terminal for many coding agents at once. Give a task to one agent or to a team. It gets its own branch, goes on when this window closes, and tells you when it needs you.
welcome-demo = Try the demo
welcome-demo-starting = A team of scripted agents, in a scratch repository
welcome-agents = Agents on this computer
welcome-found = Found
welcome-more = { $count } more are under “Agent” in a new session.
welcome-shell = The demo needs no account. Or just type: your shell is ready, and this goes away.
welcome-keys = Enter new session     T new team     D the demo, which needs no account     Esc close

## Sessions and workspaces

sessions-title = Sessions
sessions-count = { $count } sessions
sessions-none = No sessions yet
sessions-none-text = A session is one task: its agents, its shells and its branch.
sessions-filter = Filter by title, workspace, branch, agent or state
sessions-keys = Enter open     Tab mark     Ctrl A mark all
sessions-marked = { $count } marked
sessions-menu = Actions
sessions-menu-key = Ctrl K
sessions-busy = Working…
sessions-open = { $count } open
sessions-memory = { $size } of memory
sessions-kept = { $size } kept for removed ones
sessions-about = { $agents } · Approvals: { $level } · Age: { $age }
sessions-team = Team “{ $profile }”
sessions-dropped = Build caches that were dropped: { $paths }
sessions-no-usage = CPU and memory could not be read
session-archived = Archived
session-removed = Removed, { $kept } kept
session-missing = Missing
column-session = Session
column-workspace = Workspace
column-branch = Branch
column-state = State
column-cpu = CPU
column-memory = Memory
changed-archived = Archived: { $what }
changed-removed = Removed, and can be restored: { $what }
changed-restored = Restored: { $what }
changed-purged = Purged: { $what }
changed-approvals = Approvals set: { $what }
rename-session = Rename session
rename-session-placeholder = The start of its first prompt
rename-workspace = Rename workspace
purge-title = Purge { $what }?
purge-message = This deletes the { $size } that Muster keeps: uncommitted edits, untracked and ignored files, and scrollback. It cannot be undone. Branches stay.
purge-accept = Delete for good
purge-not-removed = Only a removed session can be purged
purge-not-removed-why = Remove it first. Removed sessions are listed under “Show all sessions”.
no-session = No session is on view
no-session-why = Switch to one first, or choose it under “Show all sessions”.
no-agent = No agent runs here
no-agent-why = Focus an agent's pane, or start a session.
no-rate-limit = This agent is not rate-limited
folders-placeholder = The path of a folder
folders-open = Open { $folders }
folders-another = Add another folder to this workspace…
folders-keys = Tab complete     ↑ ↓ choose     Enter use     Esc close
folders-failed = The folder could not be opened
status-ports = Ports { $first }–{ $last }
status-missing = The worktree is gone. Restore it

## Needs you

inbox-empty = Permissions, questions, failures and rate limits of every workspace come here.
inbox-keys = ↑ ↓ choose     PgUp PgDn scroll
inbox-approve = Approve once
inbox-deny = Deny
inbox-go = Go to pane
inbox-explain = Explain
inbox-go-on = Go on at the reset
inbox-stay = Do not go on
inbox-gone = This no longer waits
inbox-gone-text = It was answered elsewhere, or it has changed.
inbox-next = Show what waits now
inbox-in-pane = This one is answered in its pane.
inbox-stalled = It says that it works, but has shown no sign of it for a long time.
inbox-refused = Not answered: { $who }
explain-title = Why this state: { $who }
text-keys = ↑ ↓ scroll     Esc close
notes-none = Errors and notes stay here after they have left the screen.
copied = { $count ->
        [one] Copied 1 line
       *[other] Copied { $count } lines
    }

## Transcripts and messages

transcript-title = Transcript
transcript-you = You
transcript-agent = Agent
transcript-find = Find in this transcript
transcript-keys = Tab choose     Enter unfold, or next match
transcript-fold = Fold all
transcript-unfold = Unfold all
transcript-fold-key = Ctrl O
transcript-copy-key = Ctrl C
transcript-copy-all = Copy all
transcript-copy-all-key = Ctrl S
transcript-reading = Reading…
transcript-failed = There is no transcript to show
transcript-empty = Nothing has been said yet
transcript-empty-text = The conversation appears here as the agent records it.
composer-title = Message
composer-write = Write
composer-placeholder = It is typed once the agent is ready for it
composer-keys = Shift Enter new line     @ file     Ctrl V text or image
composer-file-keys = ↑ ↓ choose     Tab insert     Esc close the list
composer-send = Send
composer-deliver-key = Ctrl D
composer-withdraw = Take back
composer-withdraw-key = Ctrl R
composer-withdrawn = The message was taken back
composer-nothing-held = No message waits for this agent
composer-kept = Its text is in the agent's draft ({ $keys }).
composer-not-sent = The message was not sent
composer-image = Image { $number }, { $size }
composer-images = { $count ->
        [one] 1 image
       *[other] { $count } images
    }
composer-image-limit = A message takes { $count } images of { $size } MiB each.

## The board and the mailbox

bus-filter = Filter
bus-filter-keys = Enter keep the filter     Esc clear it
bus-filtered = { $shown } of { $all } match
bus-retry = Try again
bus-unread = The team cannot be read
bus-resume = Resume
bus-resumed = No member of { $team } is paused now
bus-paused = Paused: { $names }
bus-paused-why = They answered each other without end, and get no mail or tasks.
bus-native = This team does not use the bus
bus-no-team = This session has no team
bus-start-team = Start a team
bus-team-key = T
bus-no-teams = No team is open
bus-no-teams-why = A new session can start one from a profile.
bus-pick = Choose a team
bus-members = { $count ->
    [one] 1 member
   *[other] { $count } members
}
presence-paused = Paused
presence-waiting = Waiting
presence-stopped = Stopped
board-purpose = The board holds a team's tasks. A free member takes each one that is ready.
board-empty = No tasks yet
board-none-match = No task matches the filter
board-count = { $count ->
    [one] 1 task
   *[other] { $count } tasks
}
board-stuck = { $count ->
    [one] 1 task cannot start
   *[other] { $count } tasks cannot start
}
board-needs = needs { $count }
board-frees = frees { $count }
board-keys = arrows move     [ ] along dependencies     N new     / filter     T team     Esc back
board-choose = No task is chosen
board-choose-why = Choose a card on the board first.
column-waiting = Waiting
column-ready = Ready
column-in-progress = In progress
column-done = Done
column-stopped = Failed, cancelled
task-new = New task
task-new-key = N
task-read = Read
task-go = Go to agent
task-go-to = Go to { $name }
task-edit = Edit
task-finish = Mark done
task-take-back = Take back
task-reopen = Reopen
task-cancel = Cancel task
task-fail = Mark failed
task-failed = Failed
task-cancelled = Cancelled
task-needs-failed = { $task } has failed
task-needs-cancelled = { $task } is cancelled
task-nobody-able = No member can do it
task-needs-one = Needs { $task }
task-before = before { $task }
task-after = after { $task }
task-for = for { $name }
task-title = Task { $task }
task-gone = This task is no longer on the board.
task-added = Added by { $name }, { $time }
task-key = Key: { $key }
task-kept-for = Kept for { $name }
task-requires = Requires { $names }
task-prefers = Prefers { $names }
task-result = Result
task-result-placeholder = Optional. The team can read it.
task-brief = Brief
task-brief-placeholder = All that its holder must know. Shift+Enter starts a new line.
task-needs = Depends on
task-needs-placeholder = Numbers or keys of tasks, such as 3, 7
task-frees = Frees
task-field-title = Title
task-title-placeholder = What is to be done
task-field-required = Requires
task-field-preferred = Prefers
task-field-assignee = Keep it for
task-anyone = Anyone who is free
task-edit-title = Edit task { $task }
task-save = Save
task-add = Add
task-kept = This is what you had typed and not saved.
task-no-such = “{ $word }” is neither the number nor the key of a task.
task-no-agent = No member has task { $task }
task-not-now = Task { $task } is not in a status that allows it.
task-finish-title = Mark task { $task } as done
task-fail-title = Mark task { $task } as failed
task-reopen-title = Reopen task { $task }
task-take-back-title = Take task { $task } from its holder
task-cancel-title = Cancel task { $task }
task-unchanged = Task { $task } is unchanged
task-not-saved = The task was not saved
task-not-saved-kept = Its form keeps what you typed.
mailbox-purpose = The mailbox shows what a team's members say to each other, and takes your messages to them.
mailbox-empty = No messages yet
mailbox-first-step = What the members say to each other shows here. Write to them below.
mailbox-none-match = No message matches
mailbox-count = { $count ->
    [one] 1 message
   *[other] { $count } messages
}
mailbox-older = Older messages are not shown or searched here. “muster mail { $session }” lists them.
mailbox-timeline = Messages
mailbox-members = Members
mailbox-all = All messages
mailbox-unread = { $count } unread
mailbox-newer = { $count } newer
mailbox-you = You
mailbox-everyone = everyone
mailbox-nobody = nobody
mailbox-fold = Fold
mailbox-unfold = Show all, { $size }
mailbox-reply = Reply
mailbox-placeholder = Write to { $name }
mailbox-to = To { $name }
mailbox-to-key = Ctrl T
mailbox-pick = Write to
mailbox-note = It is typed as your own words, once the agent is ready.
mailbox-gone = That member has left the team. Choose another.
mailbox-not-sent = The message did not reach { $names }
mailbox-kept = Its text is back in the mailbox, addressed to them.
mailbox-draft-keys = Shift Enter new line     ↑ messages     Ctrl F filter     Esc back
mailbox-keys = ↑ ↓ choose     ← → member     Enter unfold     C copy     R reply     G go to agent     End follow     Esc write
receipt-queued = queued
receipt-held = queued: { $why }
receipt-delivered = delivered
receipt-read = read

## Broadcast typing

broadcast-badge = Broadcast
broadcast-skipped = Skipped
broadcast-join = Add
broadcast-count = { $count ->
    [one] Broadcast: 1 pane
   *[other] Typing goes to { $count } panes
}
broadcast-stop = Stop  { $keys }
broadcast-outside = This pane is not one of them
broadcast-answering = An answer here goes to this pane alone
broadcast-skipped-panes = Skipped while asking: { $names }
broadcast-pick = Enter takes a pane in or out of the broadcast
broadcast-alone = There are no panes to broadcast to
broadcast-alone-why = A broadcast goes to panes of the workbench's current tab.
broadcast-ended = The broadcast has ended
broadcast-ended-why = Its panes are no longer on view.
broadcast-failed = The broadcast did not reach { $name }

## The palette and its pickers

palette-invitation = Search or run a command
palette-invitation-short = Commands
palette-commands = Commands
palette-panes = Panes
palette-sites = Move this session to
palette-folders = Folders
palette-themes = Themes
palette-keymaps = Keymaps
palette-links = Links
palette-nothing = Nothing matches
palette-keys = > commands     @ sessions and panes     ↑ ↓ choose     Enter run     Esc close
picker-keys = ↑ ↓ choose     Enter use     Esc close
pick-theme = Choose a theme
pick-keymap = Choose a keymap
pick-site = Choose a worktree or a branch, or name a new one
pick-workspace = Choose a workspace
pick-typed = Use “{ $text }”
pick-link = Open a link

## Finding and selecting

find-placeholder = Find in this pane
find-none = No matches
find-tally = { $place } of { $count }
find-tally-capped = { $place } of { $count }+
find-older = Older match
find-newer = Newer match
find-close = Close
no-links = There is no link on view in this pane
no-prompt = There is no earlier prompt
no-prompt-why = Muster finds prompts by the OSC 133 marks that a shell prints.
link-copied = Link copied
link-copied-why = Only web and mail links are opened. { $address }

## The status bar

mode-layout = Layout
mode-prefix = Prefix
mode-making = Starting
mode-link = Link
mode-find = Find
mode-select = Select
hint-find = Enter older    Shift Enter newer    Esc close
hint-select = arrows move    v select    V lines    Ctrl V block    y copy    / find    Esc leave
hint-focus = focus
hint-resize = resize
hint-move = move
hint-swap = swap
hint-grid = grid
hint-columns = columns
hint-rows = rows
hint-main = main
hint-done = done
hint-palette = commands
hint-split-right = split right
hint-split-below = split below
hint-new-tab = new tab
hint-zoom = zoom
hint-close = close

## Dialogs

close-title = { $count ->
        [one] Close this pane?
       *[other] Close these { $count } panes?
    }
close-message = { $count ->
        [one] { $programs } is still running, and will be ended.
       *[other] { $programs } are still running, and will be ended.
    }
close-accept = End and close
rename-title = Rename tab
rename-field = Name
rename-placeholder = The focused pane's folder
rename-accept = Rename
rules-title = Approval rules
rules-text = Put a semicolon between rules. A command's rule matches its first words. Deny wins.
rules-allow = Allow
rules-allow-placeholder = cargo test; fetch(docs.rs)
rules-deny = Deny
rules-deny-placeholder = git push; read(.env)
settings-title = Settings
settings-theme = Theme
settings-keymap = Keymap
settings-font = Font
settings-font-placeholder = JetBrains Mono, built in
settings-size = Font size
settings-size-placeholder = Points
settings-scrollback = Scrollback
settings-scrollback-placeholder = Lines
settings-sleep = Agents sleep after
settings-sleep-placeholder = Never, or minutes of rest
settings-resume = After a restart
settings-resume-shown = Resume the session on view
settings-resume-all = Resume every session
settings-notifications = Notifications
settings-on = On
settings-accept = Save
settings-not-a-number = { $field } must be a number, and “{ $value }” is not one.

## Problems

notification-title = { $pane }: { $title }
request-failed = That did not work
copy-failed = Nothing was copied
copy-stale = The pane was resized or cleared. Select the text again.
paste-failed = Nothing was pasted
paste-too-long = A prompt holds at most { $size } MiB. Name a file instead.
odd-reply = The daemon gave an answer of another kind.
drop-unprintable = The file's path has characters that cannot be typed.
keys-dropped = Your last keys were not sent
keys-dropped-why = They waited for the clipboard or the daemon, which gave no answer. Try again.
more-tabs = More tabs
link-failed = The link could not be opened
settings-problem = Settings not applied
settings-not-saved = Settings not saved
font-missing = The font “{ $family }” is not installed
font-missing-why = The built-in font is in use. Check the name in the settings.
pane-crashed = { $pane } ended through a fault in Muster
pane-crashed-log = The other panes are unharmed. The cause is in { $log }

## Actions

action-palette = Search or run a command
action-switch-pane = Go to pane
action-next-attention = Go to the next pane that needs you
action-needs-you = Show all that needs you
action-workbench = Show the workbench
action-wall = Show the wall of all agents
action-board = Show the task board
action-mailbox = Show the mailbox
action-new-session = New session
action-new-team = New team
action-switch-session = Switch session or worktree
action-next-session = Session: Next
action-previous-session = Session: Previous
action-sessions = Show all sessions
action-pin-session = Session: Pin or unpin
action-rename-session = Session: Rename
action-set-approvals = Session: Set approvals
action-add-agent = Session: Add an agent
action-switch-worktree = Session: Move to another worktree
action-interrupt-session = Session: Interrupt
action-sleep-session = Session: Sleep
action-resume-session = Session: Resume
action-archive-session = Session: Archive
action-remove-session = Session: Remove
action-restore-session = Session: Restore
action-purge-session = Session: Purge
action-profiles = Team profiles
action-add-member = Team: Add a member
action-restart-member = Member: Restart
action-restart-member-afresh = Member: Restart in a new conversation
action-swap-member = Member: Swap to another CLI
action-make-lead = Member: Make it the lead
action-remove-member = Member: Remove from the team
action-fold-team = Team: Show or hide its members in the sidebar
action-demo = Try the demo
action-welcome = Getting started
action-open-workspace = Workspace: Open a folder
action-rename-workspace = Workspace: Rename
action-forget-workspace = Workspace: Forget
action-go-to-agent = Agent: Go to its session
action-compose = Agent: Write a message
action-transcript = Agent: Show the transcript
action-deliver-now = Agent: Deliver now
action-withdraw-message = Agent: Take back the last held message
action-interrupt-agent = Agent: Interrupt
action-wake-agent = Agent: Start again
action-go-on-at-reset = Agent: Go on at the reset, or do not
action-explain-state = Agent: Explain its state
action-recent-notes = Recent errors and notes
action-choose-team = Team: Show another team
action-write-to-team = Team: Write to a member or to all
action-resume-team = Team: Resume paused members
action-new-task = Task: New
action-read-task = Task: Read
action-edit-task = Task: Edit
action-finish-task = Task: Mark done
action-fail-task = Task: Mark failed
action-cancel-task = Task: Cancel
action-reopen-task = Task: Reopen or take back
action-go-to-task-agent = Task: Go to its agent
action-broadcast-pane = Broadcast: Add or remove this pane
action-broadcast-tab = Broadcast: All panes, or stop
action-broadcast-choose = Broadcast: Choose panes
action-stop-broadcast = Broadcast: Stop
action-new-pane = Pane: New shell
action-split-right = Pane: Split right
action-split-below = Pane: Split below
action-close-pane = Pane: Close
action-focus-left = Focus: Left
action-focus-right = Focus: Right
action-focus-up = Focus: Up
action-focus-down = Focus: Down
action-focus-next = Focus: Next pane
action-focus-previous = Focus: Previous pane
action-swap-left = Pane: Swap left
action-swap-right = Pane: Swap right
action-swap-up = Pane: Swap up
action-swap-down = Pane: Swap down
action-move-left = Pane: Move left
action-move-right = Pane: Move right
action-move-up = Pane: Move up
action-move-down = Pane: Move down
action-move-to-new-tab = Pane: Move to a new tab
action-move-to-next-tab = Pane: Move to the next tab
action-resize-left = Pane: Resize left
action-resize-right = Pane: Resize right
action-resize-up = Pane: Resize up
action-resize-down = Pane: Resize down
action-zoom = Pane: Zoom
action-layout-mode = Layout: Arrange by keyboard
action-layout-grid = Layout: Grid
action-layout-columns = Layout: Columns
action-layout-rows = Layout: Rows
action-layout-main = Layout: Main and stack
action-new-tab = Tab: New
action-close-tab = Tab: Close
action-rename-tab = Tab: Rename
action-next-tab = Tab: Next
action-previous-tab = Tab: Previous
action-toggle-sidebar = Window: Show or fold the sidebar
action-copy = Copy
action-paste = Paste
action-select-all = Select all
action-select-mode = Select by keyboard
action-find = Find
action-open-link = Open a link
action-scroll-page-up = Scroll: Page up
action-scroll-page-down = Scroll: Page down
action-scroll-to-top = Scroll: To the top
action-scroll-to-bottom = Scroll: To the bottom
action-previous-prompt = Scroll: Previous prompt
action-next-prompt = Scroll: Next prompt
action-reset-terminal = Reset terminal modes
action-font-larger = Font: Larger
action-font-smaller = Font: Smaller
action-font-reset = Font: Configured size
action-choose-theme = Choose a theme
action-choose-keymap = Choose a keymap
action-settings = Settings
action-approval-rules = Approvals: Edit the allow and deny rules
action-approval-log = Approvals: Show the log
action-starter-instructions = Write starter instructions for agents
action-doctor = Check that Muster has what it needs
action-toggle-fullscreen = Window: Full screen
action-restart-renderer = Window: Restart the renderer
action-close-window = Window: Close, and keep programs running
action-leave-mode = Leave layout mode
