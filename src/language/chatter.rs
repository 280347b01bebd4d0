//! What an answer says besides its claims: greetings, questions, refusals and words about itself.

use std::sync::LazyLock;

use regex::Regex;

use super::{plain_notation, without_citations};

const GREETINGS: &str = r"(?:sure(?: thing)?|certainly|of course|absolutely|ok(?:ay)?|alright|all right|no problem|yes|no|well
    |(?:hello|hi|hey|greetings|good (?:morning|afternoon|evening|day))(?: there| again| everyone| all| \w+)?|dear [\w. ]{1,30}
    |(?:that(?:'s| is) an? |what an? )?(?:great|good|excellent|interesting) question|you(?:'re| are) welcome
    |thank(?:s| you)(?: (?:so|very) much)?(?: for [^,.!]*)?|good luck|enjoy|cheers|(?:best|kind) (?:regards|wishes)|sincerely
    |have an? (?:great|nice|good) \w+|(?:i(?:'m| am) )?(?:sorry|afraid)|i apologi[sz]e(?: for [^,.!]*)?|unfortunately|however)";
const SOURCES: &str = r"(?:(?:the|these|this|your) )?(?:(?:provided|given|above|available|retrieved|supplied|structured) )*
    (?:passages?|sources?|documents?|texts?|context|articles?|information|data)(?: \d+(?:(?:,| and|, and) \d+)*)?
    (?: (?:provided|given|above|available|you provided))?";

/// What a statement claims, or why it claims nothing.
pub fn claimed(statement: &str) -> Result<String, &'static str> {
    static OPENERS: LazyLock<Regex> = LazyLock::new(|| {
        let framing = format!(
            "(?:based (?:solely |only )?on|according to|as (?:stated|mentioned|described) in|from) {SOURCES}
            |in (?:summary|short|conclusion)|to (?:sum up|summari[sz]e|answer your question)|overall|additionally|furthermore
            |moreover|also|finally|therefore|as an ai(?: language model| assistant)?"
        );
        let labels = "(?:short |final )?answer|note|summary|tl;dr|step \\d+|passage \\d+|a";
        let reporting = format!(
            "(?:{SOURCES} (?:also )?(?:states?|says?|mentions?|notes?)|(?:please )?note|i (?:think|believe)) that "
        );
        pattern(&format!(
            r"^(?:(?:{GREETINGS}|{framing})(?:[,!:]|\.$| [-–—]|$)\s*(?:but )?|(?:{labels})(?::\s*|\.?$)|{reporting})+"
        ))
    });
    static CONTRAST: LazyLock<Regex> = LazyLock::new(|| pattern(r"[,;] (?:but|however,|though) "));
    let text = plain_notation(&without_citations(statement));
    let straight = text.replace('’', "'");
    let opener = OPENERS.find(&straight).map_or(0, |found| found.as_str().chars().count());
    let rest: String = text.chars().skip(opener).collect();
    if !rest.contains(char::is_alphabetic) && (opener > 0 || is_marker(&rest)) {
        return Err(if opener > 0 && !text.ends_with(':') { "a greeting" } else { "a marker" });
    }
    match (reason_to_skip(&rest.replace('’', "'")), CONTRAST.find(&rest)) {
        // "I cannot say who built it, but it opened in 1987."
        (Some(REFUSAL), Some(but)) => claimed(&rest[but.end()..]).map(|claim| capitalised(&claim)).map_err(|_| REFUSAL),
        (Some(ABOUT_ITSELF), _) => rest.split_once(": ").map_or(Err(ABOUT_ITSELF), |(_, after)| claimed(after)),
        (Some(reason), _) => Err(reason),
        (None, _) if opener > 0 => Ok(capitalised(&rest)),
        (None, _) => Ok(rest),
    }
}

const REFUSAL: &str = "a refusal";
const ABOUT_ITSELF: &str = "about the answer itself";

fn reason_to_skip(text: &str) -> Option<&'static str> {
    static RULES: LazyLock<[(Regex, &str); 5]> = LazyLock::new(|| {
        let telling = "(?:say|tell|answer|find|provide|give|confirm|verify|determine|help|assist|access|locate|know|see|comment|share|offer)";
        let refusal = format!(
            r"^(?:(?:i|we)(?: \w+ly)? (?:can(?:no|')t|can not|could(?:n't| not)|do(?:n't| not)|did(?:n't| not)|won't|will not)(?: \w+ly)? {telling}
            |(?:(?:i|we)(?:'m| am| was| are| were) |it is |it's )?(?:unable|not able|not possible|impossible) to {telling}
            |i(?:'m| am) not (?:sure|certain|aware)
            |(?:i|we) (?:have no|do(?:n't| not) have|lack|found no)(?: \w+){{0,3}} (?:information|data|details|access|knowledge|context|idea|way|answer|mention)
            |{SOURCES} (?:do(?:es)?(?:n't| not)|did(?:n't| not)|fails? to)(?: \w+ly)? (?:say|state|mention|specify|provide|contain|include|give|address|cover|offer|indicate|discuss)
            |none of {SOURCES} |{SOURCES} (?:says?|contains?|provides?|gives?|makes?|ha(?:s|ve)) (?:no|nothing)
            |(?:there is |there's )?(?:no|not enough|insufficient)(?: \w+)? (?:information|mention)(?: is| was| about| on| of| in| to| regarding| provided| available|\W*$))\b
            |\bnot (?:\w+ly )?(?:mentioned|specified|stated|provided|given|found|available) in {SOURCES}\W*$"
        );
        let courtesy = r"^(?:(?:please )?(?:let (?:me|us) know|feel free|do(?:n't| not) hesitate)|(?:i )?hope (?:this|that|it|you)
            |(?:i(?:'d| would|'m| am|'ll| will) )?(?:be )?(?:happy|glad) to|please (?:consult|check|contact|refer|verify|see)|i can (?:\w+ly )?help
            |(?:if|should) you (?:have|need|want|would like|'d like)\b.*\b(?:let me know|feel free|ask|hesitate|i can))\b";
        let about_itself = r"^(?:(?:here(?:'s| is| are)|below (?:is|are))\b(?:.*:|.*\b(?:summary|overview|answer|list|steps|facts|details|breakdown|found|points)\b)
            |(?:let me|let's|let us|i(?:'ll| will)) (?:\w+ly )?(?:explain|summari[sz]e|look|break|walk|go|start|begin|list|check|help|give|provide|try)\b
            |(?:the )?(?:answer|summary|details|steps|key points) (?:is|are)(?: as follows)?:$)";
        let reference = r"^(?:(?:sources?|references?|citations?|see also)(?::.*)?|https?://\S+|\(?word count\W+\d+.*|\(\d+ words\))$";
        [
            (pattern(r#"^[^"“]*\?["”’)!]*$|^(?:q|question):"#), "a question"),
            (pattern(&refusal), REFUSAL),
            (pattern(courtesy), "a courtesy"),
            (pattern(about_itself), ABOUT_ITSELF),
            (pattern(reference), "a reference"),
        ]
    });
    RULES.iter().find(|(rule, _)| rule.is_match(text)).map(|(_, reason)| *reason)
}

/// A heading or lead-in above a list of works that are cited.
pub fn opens_references(context: &str) -> bool {
    let name = context.trim_end_matches(':').to_lowercase();
    ["source", "sources", "references", "citations", "bibliography", "works cited"].contains(&&*name)
}

/// "3.", or what is left of "[1]". A number alone may be a list's item.
fn is_marker(text: &str) -> bool {
    let number = text.trim_start_matches('(').strip_suffix(['.', ')']);
    !text.contains(char::is_numeric) || number.is_some_and(|number| number.len() <= 2)
}

/// In any letter case. A line break and the indent after it are no part of the pattern.
fn pattern(lines: &str) -> Regex {
    let pattern: String =
        lines.split('\n').enumerate().map(|(at, line)| if at > 0 { line.trim_start() } else { line }).collect();
    Regex::new(&format!("(?i){pattern}")).expect("the patterns are constant, and tested")
}

pub(super) fn capitalised(text: &str) -> String {
    let mut letters = text.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_claims_nothing_is_skipped_with_its_reason() {
        let cases = [
            ("Certainly!", "a greeting"),
            ("Hi there, thanks for asking.", "a greeting"),
            ("Who built the pier?", "a question"),
            ("I don’t have enough information about the fare.", "a refusal"),
            ("I'm sorry, but I cannot answer that.", "a refusal"),
            ("Unable to answer based on given passages.", "a refusal"),
            ("However, the passages do not mention its depth.", "a refusal"),
            ("The fare is not specified in the provided documents.", "a refusal"),
            ("I hope this helps!", "a courtesy"),
            ("Sure, here's a summary in 50 words:", "about the answer itself"),
            ("Sources: [1], harbour.pdf", "a reference"),
            ("[2]", "a marker"),
            ("3.", "a marker"),
        ];
        cases.iter().for_each(|(text, reason)| assert_eq!(claimed(text), Err(*reason), "{text}"));
    }

    #[test]
    fn a_claim_is_never_lost_with_the_words_around_it() {
        let cases = [
            ("Yes, based on the passages, the pier opened in 1911 [2].", "The pier opened in 1911."),
            ("I don't know who built it, but it opened in 1911.", "It opened in 1911."),
            ("Here is the answer: the pier is long.", "the pier is long."),
            ("No ships may dock.", "No ships may dock."),
            ("Hello Kitty is a brand.", "Hello Kitty is a brand."),
            ("Thanks to the pier, trade grew.", "Thanks to the pier, trade grew."),
            ("The pier does not provide shelter.", "The pier does not provide shelter."),
            ("I have no children.", "I have no children."),
            ("She wrote \"Who Goes There?\"", "She wrote \"Who Goes There?\""),
        ];
        cases.iter().for_each(|(text, claim)| assert_eq!(claimed(text).as_deref(), Ok(*claim)));
    }
}
