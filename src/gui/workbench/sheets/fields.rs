//! The keys and lists of whichever form of slots is on view.

use super::{Sheet, Sheets};
use crate::gui::views::choice::{Candidate, Choice};
use crate::gui::views::fields::{Fields, Setting, Slot};
use crate::gui::views::palette::{Kind, Palette};
use crate::gui::workbench::modal::Modal;
use crate::gui::workbench::replies::Wanted;
use crate::gui::workbench::{Workbench, context};
use crate::message;
use crate::model::agent::AgentOffer;
use crate::model::input::{Key, KeyEvent, Modifiers};
use crate::protocol::{AgentRequest, Request};

impl Sheets {
    pub fn form(&mut self) -> Option<&mut dyn Fields> {
        Some(match self.stack.last()? {
            Sheet::Launcher => &mut self.launcher,
            Sheet::Editor(number) => self.shelf.editor(*number)?,
            Sheet::Member => self.member.as_mut()?,
            _ => return None,
        })
    }
}

impl Workbench {
    pub(in crate::gui::workbench) fn ask_for_offers(&mut self) {
        self.want(Request::Agent(AgentRequest::Offers), Wanted::Offers);
    }

    pub(in crate::gui::workbench) fn offers_came(&mut self, offers: Vec<AgentOffer>) {
        let Sheets { launcher, shelf, member, offers: kept, .. } = &mut self.sheets;
        *kept = offers.into();
        launcher.set_offers(kept, &self.mirror);
        shelf.editors.iter_mut().for_each(|editor| editor.set_offers(kept));
        member.iter_mut().for_each(|form| form.role.agent.offers = kept.clone());
        self.launch_if_eager();
    }

    pub(super) fn form_key(&mut self, event: &KeyEvent) -> bool {
        let (Some(form), chord) = (self.sheets.form(), event.chord) else { return false };
        form.settled_slots();
        let (slot, typing) = (*form.focus(), (chord.modifiers - Modifiers::SHIFT).is_empty());
        let choosing = form.value(slot).is_some();
        match chord.key {
            Key::Tab => form.step_focus(if chord.modifiers.contains(Modifiers::SHIFT) { -1 } else { 1 }),
            Key::PageUp | Key::PageDown => return form.notes().scroll_key(chord.key),
            Key::Up if !slot.is_area() => form.step_focus(-1),
            Key::Down if !slot.is_area() => form.step_focus(1),
            Key::Left if choosing => self.step_option(slot, -1),
            Key::Right if choosing => self.step_option(slot, 1),
            Key::Character(_) if choosing && typing => {
                self.pick_option(slot, event.text.as_deref().unwrap_or("").trim())
            }
            _ => return false,
        }
        true
    }

    pub(in crate::gui::workbench) fn click_slot(&mut self, index: usize) {
        if let (Some(form), Some(slot)) = (self.sheets.form(), Slot::from_repr(index)) {
            *form.focus() = slot;
            self.pick_option(slot, "");
        }
    }

    /// With the one that is chosen. `None` for a text.
    fn options(&mut self, slot: Slot) -> Option<(Vec<Candidate>, Choice)> {
        let (form, context) = (self.sheets.form()?, context(&self.mirror, self.time, &self.environment));
        Some((form.options(slot, &context), Choice::Setting(form.value(slot)?)))
    }

    /// Stops at the ends, so that no step leads from the safest option round to the boldest.
    fn step_option(&mut self, slot: Slot, by: isize) {
        let Some((mut options, current)) = self.options(slot) else { return };
        options.retain(|option| !matches!(&option.choice, Choice::Setting(setting) if setting.leads_away()));
        let place = options.iter().position(|option| option.choice == current);
        let next = place.map_or(Some(0), |place| place.checked_add_signed(by));
        if let Some(Choice::Setting(setting)) = next.and_then(|next| options.into_iter().nth(next)).map(|it| it.choice)
        {
            self.apply_setting(setting);
        }
    }

    fn pick_option(&mut self, slot: Slot, start: &str) {
        let Some((options, current)) = self.options(slot) else { return };
        let typed = |setting: fn(Option<String>) -> Setting| {
            Kind::Open(Box::new(move |text| setting(Some(text.into())).option(message!("pick-typed", text = text))))
        };
        let kind = match slot {
            Slot::Model => typed(Setting::Model),
            Slot::Base => typed(Setting::Base),
            _ => Kind::Picker,
        };
        let picker = Palette::new(kind, slot.name(), start, options);
        self.open(Modal::Palette(Box::new(if start.is_empty() { picker.starting_at(&current) } else { picker })));
    }

    pub(in crate::gui::workbench) fn apply_setting(&mut self, setting: Setting) {
        match setting {
            Setting::EditProfiles => self.open_shelf(self.sheets.launcher.workspace),
            Setting::Workspace(None) => self.pick_folders(Vec::new()),
            Setting::Workspace(Some(workspace)) => self.use_workspace(workspace),
            setting => self.sheets.form().into_iter().for_each(|form| form.set(setting.clone())),
        }
    }
}
