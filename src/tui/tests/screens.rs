//! Each view, at 80×24 and at 120×40.

use super::{MICROSOFT, RODNEY_KING, SAUSAGE_PARTY, session::Session};

fn check(name: &str, start: impl Fn() -> Session, keys: &str) {
    let screens = [(80, 24), (120, 40)].map(|size| {
        let mut session = start();
        session.size = size;
        session.keys(keys).screen()
    });
    insta::with_settings!({ prepend_module_to_snapshot => false, omit_expression => true }, {
        insta::assert_snapshot!(name, screens.join("\n\n"));
    });
}

#[test]
fn the_first_screen_and_its_dialogs() {
    check("welcome", Session::new, "<down>");
    check("help", Session::new, "?");
    check("palette", || Session::on(RODNEY_KING), ":pin");
}

#[test]
fn the_evidence() {
    check("pages", Session::on_labelled_claim, "1");
    check("sentences", Session::on_labelled_claim, "2");
    check("triples", || Session::on(RODNEY_KING), "3");
    check("tree", || Session::on(RODNEY_KING), "3t");
}

#[test]
fn the_hops() {
    check("chain", || Session::on(RODNEY_KING), "4");
    check("fission", || Session::on(RODNEY_KING), "4 ");
    check("aggregation", || Session::on(MICROSOFT), "4  vv");
    check("pooling", || Session::on(RODNEY_KING), "4      ");
    check("vote", || Session::on(RODNEY_KING), "5<backspace>");
}

#[test]
fn the_verdict() {
    check("phrases", || Session::on(SAUSAGE_PARTY), "5");
    check("verdict", || Session::on(RODNEY_KING), "6");
    check("compare", || Session::on(RODNEY_KING), "2x7");
}
