//! Other names that the descriptions give in passing, as in 문화방송(MBC), 기아산업(현 기아) and
//! "약칭은 한전이다". They stand in for the redirects that a table of entities lacks (after Schwartz
//! and Hearst 2003).

use ieum_text::{Grammar, Script, fold};

use super::key;

/// The most characters in a name beside a bracket, and in the bracket.
const LONGEST_NAME: usize = 24;
const LONGEST_BRACKET: usize = 60;

/// A key that some description gives to an entity.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Gloss {
    key: String,
    entity: u32,
    /// Brackets hold remarks too, so a gloss that is not outright needs a second witness.
    is_outright: bool,
}

/// Reads descriptions. `titled` gives the entity that a key is the title of.
pub(super) struct Glossary<'a, Titled> {
    pub(super) grammar: &'a dyn Grammar,
    pub(super) titled: Titled,
}

/// The keys and entities of the glosses that are outright or repeated, in order.
pub(super) fn attested(mut glosses: Vec<Gloss>) -> Vec<(String, u32)> {
    glosses.sort_unstable();
    let alike = glosses.chunk_by(|a, b| a.key == b.key && a.entity == b.entity);
    let attested = alike.filter(|alike| alike.len() > 1 || alike[0].is_outright);
    attested.map(|alike| (alike[0].key.clone(), alike[0].entity)).collect()
}

impl<Titled: Fn(&str) -> Option<u32>> Glossary<'_, Titled> {
    /// The glosses in the description of `subject`.
    pub(super) fn read(&self, subject: u32, description: &str) -> Vec<Gloss> {
        // The opening's names are the subject's own, and are indexed as such.
        let rest = &description[self.grammar.opening(description).map_or(0, str::len)..];
        let (mut glosses, lexicon) = (Vec::new(), self.grammar.lexicon());
        for (at, opener) in rest.match_indices(['(', '（']) {
            let inside = rest[at + opener.len()..].split_inclusive(['(', '（', ')', '）']).next();
            let inside = inside.and_then(|inside| inside.strip_suffix([')', '）']));
            if let Some(inside) = inside.filter(|it| it.chars().nth(LONGEST_BRACKET).is_none()) {
                let start = rest[..at].char_indices().nth_back(LONGEST_NAME).map_or(0, |it| it.0);
                self.read_bracket(&folded(rest[start..at].trim_end()), inside, &mut glosses);
            }
        }
        for word in lexicon.naming_words.split(',') {
            for (at, _) in rest.match_indices(word) {
                let after = rest[at + word.len()..].trim_start_matches(is_no_letter);
                let name = folded(after.split(is_no_letter).next().unwrap_or_default());
                glosses.extend(gloss(self.grammar.stem(&name), subject, true));
            }
        }
        glosses.sort_unstable();
        glosses.dedup();
        glosses
    }

    /// Either side of the bracket may be the title, and the other its gloss.
    fn read_bracket(&self, before: &[char], inside: &str, glosses: &mut Vec<Gloss>) {
        let titled = |name: &[char]| (self.titled)(&String::from_iter(key(name)));
        let mut starts = (0..before.len()).filter(|&at| self.grammar.can_start(before, at));
        let outer = starts.find_map(|at| titled(&before[at..]));
        let last_word = before.rsplit(|&it| is_no_letter(it)).next().unwrap_or_default();
        for item in inside.split([',', '，', ';', '；']) {
            let item = item.rsplit([':', '：']).next().unwrap_or(item).trim();
            let mut leads = self.grammar.lexicon().gloss_words.split(',');
            let led = leads.find_map(|word| item.strip_prefix(word));
            let name = folded(led.unwrap_or(item));
            let is_foreign = name.iter().all(|&it| Script::of(it) != self.grammar.script());
            glosses.extend(outer.and_then(|it| gloss(&name, it, led.is_some() || is_foreign)));
            glosses.extend(titled(&name).and_then(|it| gloss(last_word, it, led.is_some())));
        }
    }
}

fn gloss(name: &[char], entity: u32, is_outright: bool) -> Option<Gloss> {
    let is_name = (2..=LONGEST_NAME).contains(&name.len()) && name[0].is_alphabetic();
    is_name.then(|| Gloss { key: key(name).collect(), entity, is_outright })
}

fn folded(text: &str) -> Vec<char> {
    fold(text).chars().collect()
}

fn is_no_letter(character: char) -> bool {
    !character.is_alphanumeric()
}

#[cfg(test)]
mod tests {
    use ieum_text::Language;

    use super::*;

    const TITLES: [&str; 5] = ["가온방송", "방송", "누리전자", "서울", "星云大学"];

    fn glossed(language: Language, descriptions: &[&str]) -> Vec<String> {
        let titled = |key: &str| TITLES.iter().position(|it| *it == key).map(|at| at as u32);
        let glossary = Glossary { grammar: language.grammar(), titled };
        let glosses = descriptions.iter().flat_map(|it| glossary.read(0, it)).collect();
        let spelt = |(key, entity)| format!("{key}={}", TITLES[entity as usize]);
        attested(glosses).into_iter().map(spelt).collect()
    }

    #[test]
    fn initials_former_names_and_stated_short_forms_need_one_witness() {
        let text = "그 극은 가온 방송(GBS)과 새빛산업(현 누리전자)이 만들었다. 약칭은 '가방'이다.";
        assert_eq!(
            glossed(Language::Korean, &[text]),
            ["gbs=가온방송", "가방=가온방송", "새빛산업=누리전자"]
        );
        assert_eq!(glossed(Language::Chinese, &["他毕业于星云大学（XYU）。"]), ["xyu=星云大学"]);
    }

    #[test]
    fn a_plain_bracket_needs_two_descriptions() {
        let text = "본사가 있는 곳이 서울(한양)이고, 공장도 서울(한양)에 있다.";
        assert_eq!(glossed(Language::Korean, &[text]), [""; 0]);
        assert_eq!(glossed(Language::Korean, &[text, text]), ["한양=서울"]);
    }
}
