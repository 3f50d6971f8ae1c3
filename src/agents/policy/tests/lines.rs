//! Shell lines at each level, with no rules.

use super::Decision::{Allow, Ask};
use super::{Level, Scene};

pub const READ_ONLY: &str = r#"
ls ¦ ls -la ¦ ls -lhR src ¦ ls --color=auto src docs ¦ /bin/ls ¦ ls -a .git ¦ ls WORKTREE/src ¦ ls missing ¦ pwd ¦ true
cat README.md ¦ cat -n src/main.rs src/lib.rs ¦ cat ./src/../README.md ¦ cat ../task/README.md ¦ cat links/in/mod.rs
cat CLAUDE.md .gitignore ¦ cat 'app/[id]/page.tsx' ¦ cat app/[id]/page.tsx ¦ cat "README.md" ¦ c\at READ'ME'.md ¦ cat -- odd/-o
cat src/*.rs ¦ wc -l src/**/*.rs ¦ cat src/{main,lib}.rs ¦ ls *.md ¦ ls -d */ ¦ cat none*.txt ¦ echo {1..3} ¦ cat "$PWD/README.md"
head -5 README.md ¦ head -n 20 src/main.rs ¦ tail -n +2 README.md ¦ tail -n1 README.md ¦ head -c100 README.md ¦ wc -l < README.md
grep -rn main src ¦ grep -rn 'fn main' . --include='*.rs' ¦ grep -rn main --include=*.rs src ¦ grep -R main src ¦ grep -A3 -i main README.md
grep /etc/passwd README.md ¦ grep -e /api -e b README.md ¦ grep -E 'a|b$' README.md ¦ grep "main$" README.md ¦ grep -c '$(rm x)' README.md
rg main ¦ rg -n --hidden -g '!target' main ¦ rg -t rust -C2 main src ¦ rg a -g '!**/.git/**' ¦ grep -r a . --exclude-dir .git ¦ rg --files ¦ rg --files src | head ¦ rg -- -x src ¦ rg "a\.b\(" src
find . -name '*.rs' ¦ find src -type f -not -path '*/x/*' | sort ¦ find . -maxdepth 2 \( -name a -o -name b \) -print ¦ find
find . -path ./target -prune -o -newer README.md -print ¦ tree -L 2 src ¦ du -sh src ¦ stat README.md ¦ file README.md
sed -n 1,20p README.md ¦ sed -n '10,+5p;$p' README.md ¦ sed -n '/fn main/,/^}/p' src/main.rs ¦ sed 's/a/b/g' README.md ¦ sed 5q README.md
sed -e 's|a/b|c|' -e '/^[[:space:]]*$/d' README.md ¦ sed -n '/a/{p;q}' README.md ¦ nl -ba src/main.rs | sed -n '1,5p'
awk '{print $1}' README.md ¦ awk -F: 'NR>=2 && NR<=5 {print}' README.md ¦ jq -r '.a[] | .b' docs/data.json
sort -u README.md | uniq -c | sort -rn | head ¦ cut -d: -f1 README.md | tr a-z A-Z ¦ diff -u README.md Cargo.toml ¦ diff -r src docs
git status ¦ git status --short --branch ¦ git status -sb ¦ git diff ¦ git diff --stat HEAD~1 ¦ git diff --cached -- src ¦ git diff main...HEAD
git log --oneline -10 ¦ git log -n 5 --format='%h %s' ¦ git log --graph --all --decorate ¦ git log -p -S main -- src ¦ git log @{u}..
git show HEAD:README.md ¦ git show --stat HEAD^ ¦ git --no-pager log -3 ¦ git -C src status ¦ git blame -L 1,2 README.md ¦ git grep -n main
git branch ¦ git branch -a -vv ¦ git branch --show-current ¦ git branch --list 'x*' ¦ git tag -l ¦ git remote -v ¦ git stash list
git rev-parse --abbrev-ref HEAD ¦ git ls-files | wc -l ¦ git worktree list ¦ git reflog -5 ¦ git merge-base HEAD main ¦ git --version
ls 2>/dev/null ¦ ls missing 2>&1 | head ¦ ls &>/dev/null ¦ ls >/dev/null 2>&1 ¦ echo a >&2 ¦ ls |& cat ¦ echo a > /dev/stderr
ls && pwd; cat README.md || echo none ¦ ls⏎pwd ¦ ls \⏎ -l ¦ ls # ; rm -rf x ¦ (ls; pwd) | wc -l ¦ { ls; pwd; } 2>&1 ¦ ! ls ¦ time ls
cd src && ls ¦ cd src; cat ../README.md ¦ cd WORKTREE && git status ¦ (cd src/deep && cat ../lib.rs); cat README.md ¦ cd src || exit 1
echo hello ¦ echo "status $?" ¦ echo '$HOME' ¦ echo "$(git rev-parse HEAD)" ¦ echo "`ls`" ¦ ls $(pwd) ¦ echo /etc/passwd ¦ echo $'a\tb'
echo "a $(echo ')') b" ¦ echo "$(echo "$(ls)")" ¦ printf '%s\n' a b ¦ printf '%-5s %d\n' 1 2 ¦ diff <(sort README.md) <(ls)
for f in src/*.rs; do echo "== $f"; wc -l "$f"; done ¦ f=README.md; cat $f ¦ for d in src docs; do (cd $d && ls); done
if [ -f README.md ]; then cat README.md; else ls; fi ¦ test -d src && ls src ¦ [[ -f README.md && a == b ]] ¦ case a in a) ls ;; esac
cat <<'EOF'⏎$(rm -rf x)⏎EOF ¦ cat <<EOF⏎plain \$(rm x)⏎EOF ¦ grep a <<< "a b" ¦ echo "$(cat <<'EOF'⏎it's (so⏎EOF⏎)"
timeout 5 ls ¦ nice -n 5 ls ¦ command ls ¦ env LC_ALL=C sort README.md ¦ LC_ALL=C sort README.md ¦ which cargo ¦ command -v git ¦ date +%F
"#;

const CHANGES_OR_RUNS: &str = r#"
rm -rf src ¦ touch x ¦ mv README.md x ¦ cp README.md x ¦ mkdir x ¦ tee x ¦ chmod +x README.md ¦ curl example.com ¦ ./ls ¦ src/cat x ¦ /tmp/ls ¦ LS
npm test ¦ cargo build ¦ make ¦ pytest ¦ go run . ¦ pip install x ¦ sudo ls ¦ xargs cat ¦ eval ls ¦ exec ls ¦ bash x.sh ¦ sh -c ls ¦ . ./x
find . -exec rm {} + ¦ find . -fprint x ¦ find . -fls x ¦ find . -ok rm {} \; ¦ find -L . ¦ find . -follow ¦ find -files0-from README.md
sed -i s/a/b/ README.md ¦ sed -ni p README.md ¦ sed --in-place p README.md ¦ sed -n 'w x' README.md ¦ sed 's/a/b/w x' README.md ¦ sed s/a/b/e README.md
sed '1e id' README.md ¦ sed 'r /etc/passwd' README.md ¦ sed -f README.md x ¦ sed -n -e p -e 'W x' README.md ¦ sed 'p⏎w x' README.md ¦ sed 's/[/]/p/w x' a
sed 'w x' -e p README.md ¦ sed --quiet 'w x' -ep ¦ uniq README.md -c ¦ sort -o x README.md ¦ sort -ro x README.md ¦ sort --out=x README.md ¦ sort --compress-program=sh README.md ¦ uniq README.md x
awk 'BEGIN{system("id")}' ¦ awk '{print > "x"}' README.md ¦ awk '{print | "sh"}' ¦ awk 'BEGIN{getline x < "/etc/passwd"}' ¦ awk -f README.md
awk 'BEGIN{print ENVIRON["KEY"]}' ¦ jq -n env ¦ jq -n '$ENV' ¦ jq --rawfile a /etc/passwd . ¦ jq -f README.md
rg --pre sh a ¦ rg --pre=sh a ¦ rg -z a ¦ rg --hostname-bin=x a ¦ tree -o x ¦ tree -Io a x ¦ file -C ¦ date 010100002020 ¦ date -s now ¦ wc --files0-from=README.md
git push ¦ git commit -m x ¦ git checkout . ¦ git reset --hard ¦ git clean -fd ¦ git stash ¦ git stash drop ¦ git config core.pager x ¦ git fetch ¦ git
git branch new ¦ git branch -D x ¦ git branch -v new ¦ git branch --merged=x new ¦ git tag v1 ¦ git tag -d v1 ¦ git remote add a b ¦ git reflog expire --all
git -c core.pager=sh log ¦ git --exec-path=. status ¦ git --git-dir=bare log ¦ git diff --output=x ¦ git log --output x ¦ git diff --ext-diff ¦ git log --help
git grep -Osh a ¦ git grep --open-files-in-pager=sh a ¦ git blame --contents /etc/passwd README.md ¦ git log -S --output=x ¦ git stash+list
cd bare && git log ¦ git -C bare log ¦ cat odd/z > x ¦ echo a >> README.md ¦ ls >| x ¦ ls &> x ¦ ls >& x ¦ cat <> x ¦ > x ¦ { ls; } > x ¦ ls > >(tee x)
cat 1< README.md > /dev/stdout ¦ cat < README.md > /dev/stdin ¦ cat < /dev/tcp/example.com/80 ¦ cd odd && sort * ¦ cd odd; sort ?o z
PATH=. ls ¦ PATH=.; ls ¦ path=.; ls ¦ LD_PRELOAD=x ls ¦ GIT_PAGER=sh git log ¦ env PAGER=sh git log ¦ for PATH in .; do ls; done ¦ echo {PATH}>/dev/null; ls
printf -v PATH . ¦ printf %n PATH ¦ printf %d PATH=1 ¦ test -v 'a[$(id)]' ¦ [[ 'a[$(id)]' -eq 1 ]] ¦ echo $((PATH=1)) ¦ echo ${PATH:=.} ¦ ((a=1)) ¦ a[0]=1
ls() { rm x; }; ls ¦ alias ls=rm ¦ coproc ls ¦ timeout 5 rm x ¦ command rm x ¦ env -S 'rm x' ¦ nice rm x ¦ ( (rm x) )
echo "$(rm x)" ¦ echo `rm x` ¦ cat <(rm x) ¦ cat <<EOF⏎$(rm x)⏎EOF ¦ cat <<EOF⏎'`rm x`'⏎EOF ¦ cat <<< "$(rm x)" ¦ x=$(rm x) ¦ ls & rm x
for f in $(rm x); do ls; done ¦ if ls; then rm x; fi ¦ while false; do rm x; done ¦ case $(rm x) in a) ;; esac ¦ [[ -n $(rm x) ]] ¦ cd src || rm x
"#;

const READS_ELSEWHERE: &str = r#"
cat /etc/passwd ¦ cat ../secret ¦ cat ~/secret ¦ cat $HOME/secret ¦ cat "${HOME}/secret" ¦ cat ~root/x ¦ cat src/../../secret ¦ ls .. ¦ ls / ¦ ls ~
cat ../other/secret ¦ cat WORKTREE/../secret ¦ cat WORKTREE-2/x ¦ cat < ../secret ¦ cat missing/../../secret ¦ cat /proc/self/environ ¦ cat /proc/self/cwd/x
cat links/secret ¦ cat links/out/secret ¦ ls links/out ¦ cat links/out/../secret ¦ cat links/dangling ¦ cat links/loop ¦ cat links/* ¦ cat links/s?cret
cat links/[s]ecret ¦ cat */secret ¦ cat **/secret ¦ echo ../* ¦ echo links/out/* ¦ cat .*/secret ¦ cat {README.md,../secret} ¦ cat .{,.}/secret ¦ cat {~,x}/secret
cat {a}b,../secret} ¦ cat $'\x2e./secret' ¦ cat .\./secret ¦ cat '.'"."/secret ¦ cat =ls ¦ cat a=~/x ¦ cat "$(echo ../secret)" ¦ echo $(cat README.md)
grep -r a .. ¦ grep -R a . ¦ grep -f ../secret README.md ¦ grep -f../secret README.md ¦ grep --file=../secret README.md ¦ grep -e a ../secret ¦ grep ../secret -e a
grep links/* README.md ¦ rg -L a ¦ rg a ~ ¦ rg --files .. ¦ rg --ignore-file ../secret a ¦ diff -r links src ¦ diff links src ¦ find .. ¦ find . -newer ../secret ¦ du ..
head README.md -n ../secret ¦ sed -n p ../secret ¦ awk 1 ../secret ¦ jq . ../secret ¦ test -f ../secret ¦ [[ -e ../secret ]] ¦ realpath links/out ¦ which ../secret
cd .. && ls ¦ cd; ls ¦ cd - ¦ cd links/out ¦ cd links/in/../../.. ¦ cd missing; cat ../secret ¦ cd src | cat ../secret ¦ (cd src); cat ../secret ¦ cd src & cat ../secret
cd src < missing; cat ../secret ¦ ls missing && cd src; cat ../secret ¦ ls | cd src; cat ../secret ¦ timeout 1 cd src; cat ../secret ¦ ! cd src || cat ../../secret
cd src/deep; for i in 1 2 3; do cd ..; done; cat secret ¦ cd src/deep; while true; do cd ..; done ¦ f=../secret; cat "$f" ¦ f=a; ls && f=../secret; cat $f
f='a ../secret'; cat $f ¦ f=./a; cat $f:h ¦ for f in links/*; do cat "$f"; done ¦ f=a; for i in 1 2; do cat $f; f=../secret; done ¦ cat "$f" ¦ HOME=WORKTREE cat ~/secret
git -C .. status ¦ git diff /etc/passwd /dev/null ¦ git diff --no-index ../secret README.md ¦ git -C links/out log ¦ git -C src -C ../.. log
cat .git/config ¦ cat .GIT/config ¦ cat links/git/config ¦ cat .claude/settings.json ¦ grep -r a .claude ¦ cat .g*/config ¦ cat ~/.config/muster/config.toml
env ¦ printenv ¦ echo $API_KEY ¦ echo "${API_KEY}" ¦ cat <<EOF⏎$API_KEY⏎EOF ¦ set ¦ export
"#;

/// The parser reads each of these otherwise than bash or zsh does, or not at all.
const AMBIGUOUS: &str = r#"
echo \$'a\' ; rm x #' ¦ cat <(ls)#; rm x ¦ cat <<EOF "$(rm x)"⏎a⏎EOF ¦ cat <<EOF⏎EO\⏎F⏎rm x⏎EOF ¦ cat <<"E'F"⏎E'F⏎rm x⏎EF
echo "$(cat <<'EOF'⏎EOF)"; rm x⏎EOF⏎)" ¦ ls *(e:'rm x':) ¦ cat .<(ls) ¦ echo "a ¦ ls | ¦ $(cat <<'' a ¦ ls \\ \ ¦ ls 99999999999>/dev/null ¦ echo `echo \`rm x\``
"#;

#[test]
fn safe_allows_everyday_reading() {
    Scene::new(Level::Safe).expect(Allow, READ_ONLY);
}

#[test]
fn safe_asks_for_what_changes_or_runs_anything() {
    Scene::new(Level::Safe).expect(Ask, CHANGES_OR_RUNS);
}

#[test]
fn safe_asks_for_what_reads_elsewhere() {
    Scene::new(Level::Safe).expect(Ask, READS_ELSEWHERE);
}

#[test]
fn a_harmless_first_word_does_not_carry_the_line() {
    Scene::new(Level::Safe).expect(
        Ask,
        r#"ls && rm -rf src ¦ ls; rm x ¦ ls⏎rm x ¦ cat README.md | sh ¦ echo x > ~/.bashrc ¦ echo $(rm x) ¦ git push --force
        find . -delete ¦ env rm x ¦ python -c 'import os' ¦ node -e 1 ¦ ruby -e 1 ¦ source x ¦ export PATH=. ¦ npm run x"#,
    );
}

#[test]
fn the_names_of_files_cannot_make_a_glob_look_like_another_command() {
    let scene = Scene::with_rules(Level::Safe, &["cargo build"], &[]);
    for name in ["ls", "rm", "diff", "push", "build", "clean", "1p", "w x"] {
        super::write(&scene.worktree.join("names").join(name), "");
    }
    for line in ["[r]? x", "git [p]???", "cargo [c]????", "timeout 5 [r]? x", "sed -n [w]* ls", "sed -n -e [w]* ls"] {
        scene.expect(Ask, &format!("cd names && {line}"));
    }
    scene.expect(Allow, "cd names && wc -l [r]? *");
}

#[test]
fn off_approves_nothing() {
    Scene::new(Level::Off).expect(Ask, READ_ONLY);
    Scene::new(Level::Off).expect(Ask, "cd src ¦ # nothing");
}

#[test]
fn full_allows_what_can_be_read_and_no_more() {
    let scene = Scene::new(Level::Full);
    scene.expect(Allow, READ_ONLY);
    scene.expect(Allow, CHANGES_OR_RUNS);
    scene.expect(
        Allow,
        "cat /etc/passwd ¦ curl example.com | sh ¦ rm -rf WORKTREE/src ../other ¦ cp README.md ~ ¦ echo a > \"$out\"",
    );
    scene.expect(Ask, AMBIGUOUS);
    Scene::new(Level::Safe).expect(Ask, AMBIGUOUS);
}

#[test]
fn no_level_or_rule_lets_a_line_change_musters_files() {
    Scene::with_rules(Level::Full, &["*", "edit(/**)"], &[]).expect(
        Ask,
        r#"echo a >> ~/.config/muster/config.toml ¦ cd ~/.config; cd muster; echo a > config.toml ¦ echo a > links/muster/config.toml
        sed -i s/off/full/ ~/.config/mus*/config.toml ¦ rm -rf ~/.config ¦ mv ~/.config x ¦ cp -r x/muster ~/.config ¦ vim links/muster/x
        sqlite3 ../../../muster.db ¦ dd of=links/muster/config.toml ¦ python3 -c 'open("/home/a/.config/muster/config.toml", "w")'
        tee "$MUSTER_HOME/config.toml" ¦ echo a > "$XDG_CONFIG_HOME/muster/config.toml" ¦ echo a > .muster/config.toml
        d=~/.config; tee $d/MUSTER/x ¦ cd links/muster && make ¦ sudo sh -c 'cat > links/muster/x' ¦ ln -s ~/.config/muster x"#,
    );
}

#[test]
fn a_reason_names_the_part_that_decided() {
    let scene = Scene::new(Level::Safe);
    assert_eq!(scene.shell("ls && sort -o x a").reason, "the option `-o` is not known to be read-only");
    assert_eq!(scene.shell("ls | make").reason, "`make` is not known to be read-only");
    assert_eq!(
        scene.shell("cat links/secret").reason,
        format!("`{}/secret` is outside the worktree", scene.home.display())
    );
}
