//! The workbench's commands. Lower-case letters other than g, j, k, n, q and u are left for the tags.

use super::View::{self, *};
use crate::tui::keys::Key;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Action {
    Show(View),
    Turn(isize),
    Move(isize),
    Side(isize),
    Page(isize),
    Open,
    Back,
    Filter,
    Order,
    Draw,
    SaveSlice,
    DeleteSlice,
    AddToSuite,
    Report,
    Done,
    NextUntagged,
    Note,
    Point,
    Undo,
    Adopt,
    Others,
    AddTag,
    DefineTag,
    RenameTag,
    RevisitTag,
    Help,
    Repaint,
    Suspend,
    Quit,
}

pub struct Command {
    pub action: Action,
    /// Where it works.
    pub views: &'static [View],
    /// Separated by spaces.
    pub keys: &'static str,
    /// Its label in the hint bar. Without one, it is not shown there.
    pub hint: &'static str,
    pub help: &'static str,
}

const ANY: &[View] = &View::ALL;
const LISTS: &[View] = &[Summary, Codebook, Slices, Blame];

macro_rules! commands {
    ($($action:expr, $views:expr, $keys:literal $hint:literal $help:literal;)*) => {
        pub const COMMANDS: &[Command] =
            &[$(Command { action: $action, views: $views, keys: $keys, hint: $hint, help: $help },)*];
    };
}

commands! {
    Action::Done,           &[Tag],          "space"            "done"     "Mark the claim as judged, even with no tag, and go on";
    Action::NextUntagged,   &[Claims, Tag],  "n"                "untagged" "Go to the next claim that is untagged or to revisit";
    Action::Undo,           &[Tag],          "u"                "undo"     "Undo your last change";
    Action::Note,           &[Tag],          "N"                "note"     "Write a note";
    Action::Point,          &[Tag],          "@"                "point"    "Point the last tag at a phrase or a sentence";
    Action::Open,           &[Claims, Tag],  "enter"            "trace"    "Open the claim's whole trace; esc comes back";
    Action::Open,           LISTS,           "enter"            "list"     "List the selected claims";
    Action::Adopt,          &[Tag],          "="                ""         "Take over the tags from earlier runs";
    Action::Others,         &[Tag],          "V"                ""         "Show or hide other people's tags";
    Action::AddTag,         &[Codebook],     "A"                "add"      "Add a tag";
    Action::DefineTag,      &[Codebook],     "E"                "define"   "Edit the tag's definition";
    Action::RenameTag,      &[Codebook],     "M"                "rename"   "Rename the tag, or merge it into another";
    Action::RevisitTag,     &[Codebook],     "X"                "revisit"  "Queue the tag's claims to be judged again";
    Action::Filter,         ANY,             "/"                "filter"   "Edit the filter";
    Action::Draw,           ANY,             "D"                "sample"   "Draw a seeded sample of the claims that match";
    Action::SaveSlice,      ANY,             "S"                "save"     "Save the filter as a slice";
    Action::DeleteSlice,    &[Slices],       "X"                "delete"   "Delete the saved slice";
    Action::Order,          &[Claims],       "O"                "order"    "Order by confidence, or as listed";
    Action::AddToSuite,     &[Claims, Tag],  "R"                "suite"    "Save the claim to the regression suite";
    Action::Report,         ANY,             "W"                "report"   "Write the report, in every form";
    Action::Back,           ANY,             "esc"              ""         "Go back, or clear the filter";
    Action::Move(1),        ANY,             "j down"           ""         "Select the next row or claim";
    Action::Move(-1),       ANY,             "k up"             ""         "Select the one before";
    Action::Side(1),        ANY,             "right"            ""         "Select the next cell";
    Action::Side(-1),       ANY,             "left"             ""         "Select the cell before";
    Action::Page(1),        ANY,             "pagedown ctrl-d"  ""         "Move a page down, or scroll the evidence";
    Action::Page(-1),       ANY,             "pageup ctrl-u"    ""         "Move a page up";
    Action::Move(isize::MIN), ANY,           "g home"           ""         "Go to the top";
    Action::Move(isize::MAX), ANY,           "G end"            ""         "Go to the bottom";
    Action::Show(Summary),  ANY,             "1"                ""         "Show the scores, confusion and calibration";
    Action::Show(Claims),   ANY,             "2"                ""         "Show the table of claims";
    Action::Show(Tag),      ANY,             "3"                ""         "Tag the selected claim";
    Action::Show(Codebook), ANY,             "4"                ""         "Show the tags, agreement, queues and samples";
    Action::Show(Slices),   ANY,             "5"                ""         "Show each slice's errors against the rest";
    Action::Show(Blame),    ANY,             "6"                ""         "Show the stages that lost the answers";
    Action::Turn(1),        ANY,             "tab"              ""         "Show the next view";
    Action::Turn(-1),       ANY,             "shift-tab"        ""         "Show the view before";
    Action::Help,           ANY,             "? f1"             ""         "List the keys and the filter's words";
    Action::Repaint,        ANY,             "ctrl-l"           ""         "Draw the screen afresh";
    Action::Suspend,        ANY,             "ctrl-z"           ""         "Suspend to the shell";
    Action::Quit,           ANY,             "q ctrl-c"         "quit"     "Quit; everything is saved already";
}

pub fn bound_to(key: Key, view: View) -> Option<Action> {
    let has_key = |command: &&Command| command.keys.split(' ').any(|name| Key::try_from(name.to_owned()) == Ok(key));
    COMMANDS.iter().filter(|command| command.views.contains(&view)).find(has_key).map(|command| command.action)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_key_is_hidden_by_another_command_or_taken_from_the_tags() {
        for command in COMMANDS {
            for key in command.keys.split(' ').map(|name| Key::try_from(name.to_owned()).unwrap()) {
                assert!(command.views.iter().all(|view| bound_to(key, *view) == Some(command.action)), "{key}");
                assert!(!key.text().is_some_and(crate::analysis::study::is_key), "{key}");
            }
        }
    }
}
