use super::*;

fn messy(is_distant: bool) -> Place {
    let place = if is_distant { Place::with_worktree().with_distant_shelf() } else { Place::with_worktree() };
    place.in_tree(MESS);
    place
}

#[track_caller]
fn assert_no_litter(place: &Place) {
    assert_eq!(place.sh(&place.root, "ls -A | grep muster || true"), "");
}

#[test]
fn a_removal_cut_short_at_any_step_can_be_finished_or_taken_back() {
    for (is_distant, is_finished) in [(false, false), (false, true), (true, false), (true, true)] {
        let place = messy(is_distant);
        let (before, mut step) = (place.state(&place.tree), 0);
        while crashes_at(step, || place.put_away().unwrap()) {
            place.collect_garbage();
            if is_finished {
                place.put_away().unwrap();
                assert!(!place.tree.exists());
                place.collect_garbage();
            }
            assert_eq!(place.bring_back().0.top, place.tree);
            assert_eq!(place.state(&place.tree), before, "step {step}");
            assert_no_litter(&place);
            step += 1;
        }
        assert!(step >= 4);
    }
}

#[test]
fn a_return_cut_short_at_any_step_can_be_finished_or_taken_back() {
    for (is_distant, is_finished) in [(false, true), (true, false), (true, true)] {
        for step in 0.. {
            let place = messy(is_distant);
            let before = place.state(&place.tree);
            place.put_away().unwrap();
            place.in_main("git worktree add -q ../tree topic");
            if !crashes_at(step, || place.git.bring_back(&place.shelf).unwrap()) {
                assert!(step >= 6);
                break;
            }
            place.collect_garbage();
            let top = place.root.join("tree-2");
            if !is_finished {
                place.git.put_away(&place.main, &top, &place.shelf).unwrap();
                assert!(!top.exists());
            }
            assert_eq!(place.bring_back().0.top, top);
            assert_eq!(place.state(&top), before, "step {step}");
            assert_eq!(place.in_tree("git status -sb"), "## topic");
            assert_no_litter(&place);
        }
    }
}

#[test]
fn work_done_after_a_removal_that_moved_nothing_is_kept_by_the_next() {
    let place = Place::with_worktree();
    assert!(crashes_at(1, || place.put_away().unwrap()));
    place.in_tree("edit later; echo staged >file; git add file");
    place.round_trip("git branch -D topic");
}

#[test]
fn a_purge_cut_short_is_not_brought_back_but_can_be_finished() {
    for step in 0..3 {
        let place = messy(false);
        place.put_away().unwrap();
        assert!(crashes_at(step, || place.git.purge(&place.shelf).unwrap()));
        assert_refused(place.git.bring_back(&place.shelf), "partly purged");
        place.git.purge(&place.shelf).unwrap();
        place.assert_nothing_is_kept();
    }
}
