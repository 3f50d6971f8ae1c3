## The window

product = Muster
window-title = { $pane } — Muster
sidebar = Panes
sidebar-elsewhere = Elsewhere
divider = Divider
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
empty-title = No panes yet
empty-text = Run shells and agents side by side. They keep running when this window closes.
empty-first-step = New shell

## States

state-idle = Idle
state-working = Working
state-blocked = Needs you
state-done = Done
state-error = Failed
state-progress = { $state } { $percent }%
need-permission = permission
need-question = question
need-trust = trust
need-auth = sign-in
needs-you-count = { $count ->
        [one] 1 needs you
       *[other] { $count } need you
    }
nobody-needs-you = No pane needs you
exit-clean = Exited
exit-code = Exited with { $code }
exit-signal = Ended by signal { $signal }
exit-asleep = Asleep
exit-panic = Crashed
exit-hint = Enter closes this pane

## The palette and its pickers

palette-invitation = Search or run a command
palette-invitation-short = Commands
palette-commands = Commands
palette-panes = Panes
palette-themes = Themes
palette-keymaps = Keymaps
palette-links = Links
palette-nothing = Nothing matches
palette-keys = > commands     @ panes     ↑ ↓ choose     Enter run     Esc close
picker-keys = ↑ ↓ choose     Enter use     Esc close
pick-theme = Choose a theme
pick-keymap = Choose a keymap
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
settings-title = Settings
settings-theme = Theme
settings-keymap = Keymap
settings-font = Font
settings-font-placeholder = JetBrains Mono, built in
settings-size = Font size
settings-size-placeholder = Points
settings-scrollback = Scrollback
settings-scrollback-placeholder = Lines
settings-accept = Save
settings-not-a-number = { $field } must be a number, and “{ $value }” is not one.

## Problems

notification-title = { $pane }: { $title }
request-failed = That did not work
copy-failed = Nothing was copied
copy-stale = The pane was resized or cleared. Select the text again.
paste-failed = Nothing was pasted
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
action-toggle-fullscreen = Window: Full screen
action-restart-renderer = Window: Restart the renderer
action-close-window = Window: Close, and keep programs running
action-leave-mode = Leave layout mode
