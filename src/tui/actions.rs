//! The one table of commands. The key map, hint bar, help, palette and `docs/keys.md` all come from it.

use serde::Deserialize;

/// A command's section in the help, which also says where its keys work.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Group {
    Move,
    WhatIf,
    Look,
    Switch,
    Session,
    Typing,
    Anywhere,
}

impl Group {
    pub const ALL: [Self; 7] =
        [Self::Move, Self::Anywhere, Self::Typing, Self::WhatIf, Self::Look, Self::Switch, Self::Session];

    pub fn title(self) -> &'static str {
        match self {
            Self::Move => "Move",
            Self::WhatIf => "What if",
            Self::Look => "Look",
            Self::Switch => "Switch",
            Self::Session => "Session",
            Self::Typing => "While typing",
            Self::Anywhere => "Anywhere",
        }
    }

    pub fn works(self, typing: bool) -> bool {
        self == Self::Anywhere || (self == Self::Typing) == typing
    }
}

pub struct Command {
    pub action: Action,
    pub group: Group,
    /// Its name in the palette and the config file.
    pub name: &'static str,
    /// Its default keys, separated by spaces.
    pub keys: &'static str,
    /// Its label in the hint bar. Without one, it is not shown there.
    pub hint: &'static str,
    pub help: &'static str,
}

macro_rules! commands {
    ($($group:ident { $($action:ident $name:literal $keys:literal $hint:literal $help:literal)* })*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
        #[serde(try_from = "String")]
        pub enum Action { $($($action,)*)* }

        pub const COMMANDS: &[Command] = &[$($(Command {
            action: Action::$action, group: Group::$group, name: $name, keys: $keys, hint: $hint, help: $help,
        },)*)*];
    };
}

commands! {
    Move {
        Forward       "step"            "space right"      "next"     "Go to the next step"
        Backward      "step-back"       "backspace left"   "back"     "Go to the step before"
        Pages         "pages"           "1"                ""         "Show the pages that were found"
        Sentences     "sentences"       "2"                ""         "Show the ranked sentences"
        Triples       "triples"         "3"                ""         "Show the triple graph"
        Hops          "hops"            "4"                ""         "Show what GLAF read, and its rounds"
        Phrases       "phrases"         "5"                ""         "Show LOREN's phrases"
        Verdict       "verdict"         "6"                ""         "Show how the two were weighed"
        Compare       "compare"         "7"                ""         "Compare with the pinned or last trace"
        Down          "down"            "j down"           ""         "Select the next row, or scroll down"
        Up            "up"              "k up"             ""         "Select the row before, or scroll up"
        PageDown      "page-down"       "pagedown ctrl-d"  ""         "Move a page down"
        PageUp        "page-up"         "pageup ctrl-u"    ""         "Move a page up"
        Top           "top"             "g home"           ""         "Go to the top"
        Bottom        "bottom"          "G end"            ""         "Go to the bottom"
        NextColumn    "column"          "l"                "column"   "Select the heat map's next column"
        LastColumn    "column-back"     "h"                ""         "Select the column before"
        NextClause    "claim-triple"    "}"                "claim triple" "Show the hops of the next claim triple"
        NextPane      "pane"            "tab"              ""         "Focus the next pane"
        LastPane      "pane-back"       "shift-tab"        ""         "Focus the pane before"
    }
    WhatIf {
        Drop          "drop"            "x"                "drop"     "Drop the sentence or triple, or restore it"
        Edit          "edit"            "e"                "edit"     "Reword it, or correct the reader's answer"
        Read          "read"            "r"                "read"     "Make the verifiers read the sentence"
        Pin           "pin"             "p"                "pin"      "Keep the node through pooling, or unpin it"
        Cut           "cut"             "c"                "cut"      "Cut the attention edge, or mend it"
        Link          "link"            "+"                "link"     "Have the cell's two nodes read together, or not"
        Flatten       "flatten"         "="                "flatten"  "Make this step weigh all nodes alike, or not"
        Pool          "pool"            "s"                "sizes"    "Set the rounds and their pool sizes"
        Force         "force"           "f"                "force"    "Force a label on the phrase, or free it"
        Undo          "undo"            "u"                "undo"     "Undo the last change"
        Redo          "redo"            "ctrl-r U"         ""         "Redo it"
        Add           "add"             "a"                "add"      "Add a sentence (pasting adds several)"
        Gold          "gold-evidence"   "*"                "gold"     "Use the gold evidence, or go back"
        NoEvidence    "no-evidence"     "0"                "no evidence" "Use no evidence, or go back"
        Reset         "reset"           "X"                ""         "Clear every edit"
    }
    Look {
        Open          "open"            "enter"            "page"     "Open the whole page"
        Tree          "tree"            "t"                "tree"     "Show or hide the dependency tree"
        Values        "values"          "v"                "values"   "Show weights, ratios to uniform or scores"
        PinTrace      "pin-trace"       "P"                "pin trace" "Pin this trace to compare others with"
        Zoom          "zoom"            "z"                "zoom"     "Zoom on the pane, or out"
        Explain       "explain"         "H"                "explain"  "Have each pane say what it shows, or not"
        Search        "search"          "/"                ""         "Search this view"
        NextMatch     "match"           "n"                ""         "Go to the next match"
        LastMatch     "match-back"      "N"                ""         "Go to the match before"
        Copy          "copy"            "y"                ""         "Copy the selected row, or the pane"
        CopyCommand   "copy-command"    "Y"                ""         "Copy the command that repeats this check"
    }
    Switch {
        EditClaim     "edit-claim"      "i"                "claim"    "Edit the claim"
        NextClaim     "next-claim"      "]"                ""         "Go to the next claim of the file or session"
        LastClaim     "previous-claim"  "["                ""         "Go to the one before"
        Corpus        "corpus"          "C"                ""         "Switch the corpus"
        Checkpoint    "checkpoint"      "W"                ""         "Switch the trained weights"
        Theme         "theme"           "T"                ""         "Switch the theme"
        Mouse         "mouse"           "M"                ""         "Turn the mouse off or on"
    }
    Session {
        Records       "session"         "S"                ""         "List the session's traces"
        Note          "note"            "m"                ""         "Write a note on this step"
        Rerun         "rerun"           "R"                "rerun"    "Rerun a replay, and show what has changed"
        Paragraph     "paragraph"       "L"                "paragraph" "Show the pasted paragraph"
        Earlier       "earlier"         "<"                ""         "Move this trace up the running order"
        Later         "later"           ">"                ""         "Move it down"
        Forget        "forget"          "D"                ""         "Take it out of the session"
        Autoplay      "autoplay"        "A"                "autoplay" "Start or stop a demo's autoplay"
        SaveAs        "save-as"         "ctrl-s"           ""         "Save the session under a new name"
        Export        "export"          "E"                ""         "Export this trace to a file"
    }
    Typing {
        Submit        "submit"          "enter"            "check"    "Check the claim, or accept a dialog"
        Complete      "complete"        "tab"              "complete" "Take the suggested title"
        NextTitle     "next-title"      "shift-tab"        ""         "Suggest the next title"
        Older         "older"           "up"               "history"  "Recall an older claim, or move up a list"
        Newer         "newer"           "down"             ""         "Recall a newer one, or move down"
    }
    Anywhere {
        Back          "back"            "esc"              "back"     "Back out one level, or stop a check"
        NewClaim      "new-claim"       "ctrl-n"           "new"      "Start a new claim"
        PickClaim     "pick-claim"      "o ctrl-o"         "claims"   "Pick a claim from the file or history"
        Wikipedia     "wikipedia"       "w ctrl-g"         "Wikipedia" "Get evidence from Wikipedia (it asks first)"
        Palette       "commands"        ": ctrl-p"         "commands" "Run a command by name, or type an edit"
        Help          "help"            "? f1"             "help"     "List the keys and the signs"
        Repaint       "repaint"         "ctrl-l"           ""         "Draw the screen afresh"
        Suspend       "suspend"         "ctrl-z"           ""         "Suspend to the shell"
        Quit          "quit"            "q ctrl-c"         ""         "Quit"
    }
}

impl Action {
    pub fn command(self) -> &'static Command {
        &COMMANDS[self as usize]
    }
}

impl TryFrom<String> for Action {
    type Error = String;

    fn try_from(name: String) -> Result<Self, String> {
        let command = COMMANDS.iter().find(|command| command.name == name);
        command.map(|command| command.action).ok_or(format!("{name:?} is not a command: the palette lists their names"))
    }
}
