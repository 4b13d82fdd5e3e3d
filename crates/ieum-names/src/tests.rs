//! Tests that need a whole network.

use std::sync::LazyLock;

use candle_core::{Device, Tensor};
use ieum_ops::check::Traffic;
use ieum_ops::seeded_rng;
use proptest::prelude::*;
use rand_pcg::Pcg64;
use unicode_normalization::UnicodeNormalization;

use crate::network::Weights;
use crate::train::{
    Batch, Example, Lesson, Mark, Network, Noise, Schedule, Sentence, Shape, Vocabulary, tag_count,
};
use crate::{Calibration, Error, Finder, Language, Tagger};

const KOREAN: &str = "김민지 교수는 어제 부산에서 삼성전자 직원들을 만났다.";
const CHINESE: &str = "王小明去年在上海工作，后来加入了微软公司。";

static FINDER: LazyLock<Finder> = LazyLock::new(Finder::builtin);

fn chars(text: &str) -> Vec<char> {
    text.chars().collect()
}

/// An untrained network whose every part matters to its answers.
fn small(classes: impl Fn(&Vocabulary) -> usize) -> Network {
    let text = chars("가나다 가나 다가나다");
    let grams = (2..5).flat_map(|length| text.windows(length)).map(|gram| (gram, 1));
    let vocabulary = Vocabulary::of_characters(text.clone(), 8)
        .with_lexicon([(&text[..2], 7), (&text[..2], 9), (&text[1..3], 7)])
        .with_grams(grams, 10);
    let (shape, classes) =
        (Shape { width: 32, hidden: 64, dilations: vec![1, 3] }, classes(&vocabulary));
    let mut network = Network::new(shape, vocabulary, classes, &Device::Cpu).unwrap();
    network.weights.grams = (&network.weights.grams * 100.0).unwrap();
    network.weights.head = (&network.weights.head * 10.0).unwrap();
    network
}

fn small_tagger() -> Tagger {
    Tagger::new(&small(|_| tag_count(1)), &["thing".into()], Calibration::default()).unwrap()
}

fn found(finder: &Finder, text: &str) -> Vec<(String, String, f32)> {
    let (original, names) = (chars(text), finder.find(text, None).unwrap());
    let named = |name: crate::Name| {
        (String::from_iter(&original[name.span]), name.kind.into(), name.confidence)
    };
    names.into_iter().map(named).collect()
}

fn typed(finder: &Finder, text: &str) -> Vec<String> {
    found(finder, text).into_iter().map(|(name, kind, _)| format!("{name} {kind}")).collect()
}

fn largest_gap(a: &[f32], b: &[f32]) -> f32 {
    assert_eq!(a.len(), b.len());
    a.iter().zip(b).map(|(a, b)| (a - b).abs()).fold(0.0, f32::max)
}

fn tagging_lesson(_: &mut Pcg64) -> Lesson {
    let sentence =
        Sentence { chars: chars("다가나다 가나"), marks: vec![Mark { span: 1..4, kind: 0 }] };
    Lesson::Tags(sentence.chars.clone(), sentence.targets(1))
}

const SCHEDULE: Schedule = Schedule {
    steps: 5,
    batch: 30,
    rate: 0.02,
    decay: 0.02,
    seed: 0,
    noise: Noise { characters: 0.3, grams: 0.1, states: 0.2 },
};

/// Moves each tensor along its gradient, which must change the summed loss by that one's length.
fn check_gradients(
    network: &Network,
    draw: impl Fn(&mut Pcg64) -> Lesson,
) -> candle_core::Result<()> {
    const STEP: f64 = 2e-3;
    let batch = Batch::drawn(network, &SCHEDULE, draw, &mut seeded_rng(1, "test")).unwrap();
    let (gradients, _) = network.gradients(&batch, false)?;
    Weights::from_fn(|name, moved| {
        let gradient = gradients.each()[moved];
        let length = f64::from(gradient.sqr()?.sum_all()?.sqrt()?.to_scalar::<f32>()?);
        let loss = |step: f64| {
            let weights = Weights::<Tensor>::from_fn(|_, at| {
                let weight = network.weights.each()[at];
                if at == moved {
                    weight + (gradient * (step / length))?
                } else {
                    Ok(weight.clone())
                }
            })?;
            let (_, loss) = Network { weights, ..network.clone() }.gradients(&batch, true)?;
            candle_core::Result::Ok(f64::from(loss.unwrap()) * batch.target_count() as f64)
        };
        let slope = (loss(STEP)? - loss(-STEP)?) / (2.0 * STEP);
        assert!((slope / length - 1.0).abs() < 0.02, "{name}: {slope} against {length}");
        Ok(())
    })
    .map(drop)
}

#[test]
fn the_gradients_are_those_of_finite_differences() -> candle_core::Result<()> {
    check_gradients(&small(|_| tag_count(1)), tagging_lesson)?;
    check_gradients(&small(Vocabulary::character_count), |_| Lesson::Cloze(chars("다가나다 가나")))
}

#[test]
fn training_does_not_depend_on_the_threads() {
    let [one, three] = [1, 3].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        let mut network = small(|_| tag_count(1));
        pool.install(|| network.fit(&SCHEDULE, tagging_lesson, |_, _| {})).unwrap();
        network.predict(&[chars("가나다")]).unwrap()
    });
    assert_eq!(one, three);
}

#[test]
fn rounding_changes_the_probabilities_little() {
    let text = chars("가나다 다가나");
    let exact = small(|_| tag_count(1)).predict(&[&text]).unwrap();
    assert!(largest_gap(&exact, &small_tagger().read(&text).values) < 0.05);
}

#[test]
fn both_languages_are_found_in_one_text_and_other_scripts_are_passed_over() {
    let expected = [
        ["김민지 person", "부산 place", "삼성전자 organisation"],
        ["王小明 person", "上海 place", "微软公司 organisation"],
    ];
    let text = format!("{KOREAN} {CHINESE}\nParis is in France.\n東京へ行きました。");
    assert_eq!(typed(&FINDER, &text), expected.concat());
    assert_eq!(typed(&FINDER, "他在臺灣長大。"), ["臺灣 place"]);
}

#[test]
fn any_span_of_one_sentence_can_be_judged() {
    let reading = FINDER.read(&format!("😀 {KOREAN}\n{KOREAN}"), None).unwrap();
    assert!(reading.names().into_iter().all(|name| reading.judge(name.span.clone()) == Some(name)));
    assert!(reading.judge(10..12).unwrap().confidence < 0.1, "어제 is no name");
    assert_eq!([30..40, 5..5, 500..600].map(|span| reading.judge(span)), [None, None, None]);
}

#[test]
fn adapting_adds_a_users_type_and_keeps_the_others() {
    let texts = [
        "{} 신제품이 나왔다.",
        "어제 {} 한 대를 샀다.",
        "{} 가격이 내렸다.",
        "나는 {} 화면이 좋다.",
    ];
    let products = ["갤럭시탭", "아이패드", "그램북"];
    let written = texts.map(|text| products.map(|product| (text.replace("{}", product), product)));
    let examples = written.iter().flatten().map(|(text, product)| {
        let start = text[..text.find(product).unwrap()].chars().count();
        let mentions = vec![(start..start + product.chars().count(), "product")];
        Example { text, mentions, complete: false }
    });
    let tagger =
        FINDER.tagger(Language::Korean).unwrap().adapted(&examples.collect::<Vec<_>>()).unwrap();
    let adapted =
        FINDER.clone().with(Language::Korean, Tagger::from_bytes(tagger.bytes().to_vec()).unwrap());
    assert_eq!(typed(&adapted, "오늘 아이패드 배터리를 바꿨다."), ["아이패드 product"]);
    assert_eq!(typed(&adapted, KOREAN), typed(&FINDER, KOREAN));
}

#[test]
fn examples_that_cannot_teach_are_errors() {
    let adapt =
        |text, mentions| small_tagger().adapted(&[Example { text, mentions, complete: true }]);
    assert!(matches!(adapt("가나", vec![(1..3, "a")]), Err(Error::Span(_))));
    assert!(matches!(adapt("가나", vec![(0..2, "a"), (1..2, "a")]), Err(Error::Span(_))));
    assert!(matches!(adapt(" ", Vec::new()), Err(Error::Untrainable(_))));
}

#[test]
fn a_marked_name_is_not_cut_at_the_end_of_a_sentence() {
    let marks = [Mark { span: 5..12, kind: 0 }];
    let sentences = Sentence::split("보았다. 출발! 탐험대가 왔다.", &marks).unwrap();
    assert_eq!(sentences[1].chars, chars("출발! 탐험대가 왔다."));
    assert_eq!(sentences[1].marks, [Mark { span: 0..7, kind: 0 }]);
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(24))]

    #[test]
    fn the_fast_path_agrees_with_candle(texts in prop::collection::vec("[가나다 京x]{0,20}|[가나다]{2040,2060}", 1..4)) {
        let (tagger, sentences) = (small_tagger(), texts.iter().map(|text| chars(text)).collect::<Vec<_>>());
        let slow = Network::from_bytes(tagger.bytes(), &Device::Cpu).unwrap().predict(&sentences).unwrap();
        let fast: Vec<f32> = sentences.iter().flat_map(|sentence| tagger.read(sentence).values).collect();
        prop_assert!(largest_gap(&slow, &fast) < 1e-4);
    }

    #[test]
    fn repeating_padding_and_decomposing_change_no_name(
        text in prop::sample::select(vec![KOREAN, CHINESE]),
        gap in "[ \r\n\u{3000}]{1,4}",
        times in 1..40usize,
    ) {
        let long = format!("{gap}그냥 그렇다.{}", format!("{gap}{text}").repeat(times));
        let again = found(&FINDER, &long.nfd().collect::<String>());
        let composed: Vec<_> = again.into_iter().map(|(name, a, b)| (name.nfc().collect(), a, b)).collect();
        prop_assert_eq!(composed, vec![found(&FINDER, text); times].concat());
    }

    #[test]
    fn names_are_in_order_and_within_a_paragraph(
        text in "(서울|김민지|삼성|전자|北京|大学|㈜|㎞|😀|𠮷|[ .\n\u{2029}\u{200B}]|\\PC){0,20}",
        threshold in 0f32..0.5,
    ) {
        let (original, names) = (chars(&text), FINDER.read(&text, None).unwrap().names_above(threshold));
        prop_assert!(names.windows(2).all(|pair| pair[0].span.end <= pair[1].span.start));
        for name in names {
            prop_assert!(!name.span.is_empty() && (0.0..=1.0).contains(&name.confidence));
            let breaks = ['\n', '\u{2029}'];
            prop_assert!(!original[name.span].iter().any(|it| breaks.contains(it)));
        }
    }

    #[test]
    fn a_damaged_file_is_an_error_or_a_tagger_that_answers(at: prop::sample::Index, byte: u8) {
        let mut bytes = small_tagger().bytes().to_vec();
        prop_assert!(Tagger::from_bytes(bytes[..at.index(bytes.len())].to_vec()).is_err());
        // The header and the sizes come first.
        bytes[at.index(1600)] = byte;
        if let Ok(tagger) = Tagger::from_bytes(bytes) {
            prop_assert_eq!(tagger.read(&chars("가나다")).values.len(), 3 * tag_count(1));
        }
    }
}

#[test]
fn a_step_asks_as_much_of_a_gpu_however_many_characters_it_has() {
    let network = small(|_| tag_count(1));
    let sentence =
        Sentence { chars: chars("가나다 가나"), marks: vec![Mark { span: 0..3, kind: 0 }] };
    let [few, many] = [8, 800].map(|batch| {
        let schedule =
            Schedule { steps: 1, batch, rate: 0.0, decay: 0.0, noise: Noise::default(), seed: 0 };
        let draw = |_: &mut Pcg64| Lesson::Tags(sentence.chars.clone(), sentence.targets(1));
        let batch = Batch::drawn(&network, &schedule, draw, &mut seeded_rng(0, "batch")).unwrap();
        Traffic::of(|| network.gradients(&batch, false).unwrap()).1
    });
    assert_eq!(few, many);
    assert!((1..=12).contains(&many.launches) && many.uploads <= 6, "{many:?}");
}
