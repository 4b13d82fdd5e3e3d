//! Training, extending, running and judging a linker.

use std::fs;
use std::io::{BufRead, BufReader, Read, Write};
use std::process::Stdio;

use bzip2::read::BzDecoder;
use serde_json::{Value, json};

use crate::sandbox::{Sandbox, finish};

pub(crate) const ENTITIES: &str = r#"{"id": "singer", "title": "이승철 (가수)", "description": "록 밴드 부활의 보컬로 노래한 가수이다.", "url": "https://example.org/1", "wikidata": "Q1"}
{"id": "actor", "title": "이승철 (배우)", "description": "연극 무대와 영화에 나오는 배우이다."}
{"id": "제주도", "aliases": ["Jeju"], "description": "한라산이 있는 섬이다."}
{"id": "=AT&T \"미국\"", "title": "에이티앤티", "description": "전화 회사이다."}
"#;
pub(crate) const TEXT: &str =
    "가수 이승철이 제주도에서 노래했다.\n이승철의 연극을 Jeju에서 보았다.\n";
pub(crate) const LINKED: [&str; 4] =
    ["이승철=singer", "제주도=제주도", "이승철=actor", "Jeju=제주도"];
pub(crate) const TRAIN: &str = "linker train --entities entities --corpus corpus --out linker";
pub(crate) const LINK: &str = "link --linker linker text";

/// Documents in which the word 공연 means the actor, as no description says.
pub(crate) fn corpus(documents: usize) -> String {
    let document = |number: usize| {
        let (word, entity) = [("공연", "actor"), ("축제", "singer")][number % 2];
        let text = format!("{word} 이승철이 제주도에 {number}번 갔다.");
        let mentions = json!([
            { "start": 3, "end": 6, "entity": entity },
            { "start": 8, "end": 11, "entity": "제주도" },
        ]);
        json!({ "text": text, "mentions": mentions }).to_string() + "\n"
    };
    (0..documents).map(document).collect()
}

/// A sandbox with `entities`, `text`, and a `linker` that has had no corpus.
pub(crate) fn with_linker() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("entities", ENTITIES);
    sandbox.write("text", TEXT);
    sandbox.run("linker train --entities entities --out linker");
    sandbox
}

fn documents(output: &str) -> Vec<Value> {
    output.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

/// Each mention as `the slice at its offsets=its entity`.
pub(crate) fn links(output: &str) -> Vec<String> {
    let mut links = Vec::new();
    for document in documents(output) {
        for mention in document["mentions"].as_array().unwrap() {
            let [start, end] = ["start", "end"].map(|at| mention[at].as_u64().unwrap() as usize);
            let text = document["text"].as_str().unwrap();
            let slice: String = text.chars().take(end).skip(start).collect();
            assert_eq!(mention["text"], slice);
            links.push(format!("{slice}={}", mention["entity"].as_str().unwrap_or("NIL")));
        }
    }
    links
}

#[test]
fn entities_alone_make_a_linker_whose_answers_say_all_that_is_known() {
    let sandbox = with_linker();
    let output = sandbox.run(&format!("{LINK} --top 2")).out;
    assert_eq!(links(&output), LINKED);
    let singer = &documents(&output)[0]["mentions"][0];
    let known = ["title", "url", "wikidata"].map(|field| singer[field].as_str().unwrap());
    assert_eq!(known, ["이승철 (가수)", "https://example.org/1", "Q1"]);
    assert_eq!(singer["type"], "person");
    assert_eq!(singer["candidates"][1]["entity"], "actor");
    assert!(singer["confidence"].as_f64() > singer["nil_probability"].as_f64());
}

#[test]
fn odd_texts_keep_their_offsets_their_order_and_the_users_fields() {
    let sandbox = with_linker();
    let decomposed = "\u{110C}\u{1166}\u{110C}\u{116E}\u{1103}\u{1169}";
    let given = [
        json!({ "id": 7, "text": format!("😀𠮷  \r\n{decomposed}는"), "source": [1] }),
        json!({ "id": "blank", "text": " " }),
        json!({ "text": format!("{}\t에이티앤티", "이야기가 이어진다. ".repeat(3000)) }),
    ];
    sandbox.write("text", given.map(|document| document.to_string()).join("\n"));
    let output = sandbox.run(LINK).out;
    assert_eq!(
        links(&output),
        [format!("{decomposed}=제주도"), "에이티앤티==AT&T \"미국\"".into()]
    );
    let answers = documents(&output);
    assert_eq!((&answers[0]["source"], &answers[1]["id"]), (&json!([1]), &json!("blank")));
}

#[test]
fn sure_answers_are_judged_apart() {
    let sandbox = Sandbox::new();
    let document = |answers: [(&str, f64); 3]| {
        let mention = |(at, (entity, confidence))| json!({"start": at, "end": at + 1, "entity": entity, "confidence": confidence});
        json!({"text": "가나다", "mentions": Vec::from_iter((0..).zip(answers).map(mention))})
            .to_string()
    };
    sandbox.write("gold", document([("a", 1.0), ("b", 1.0), ("c", 1.0)]));
    sandbox.write("found", document([("a", 0.9), ("x", 0.95), ("c", 0.5)]));
    let sure = &sandbox.json("eval links found gold --json")["sure"];
    assert_eq!((&sure["precision"], &sure["recall"]), (&json!(0.5), &json!(1.0 / 3.0)));
}

#[test]
fn a_corpus_teaches_what_descriptions_do_not_say_in_every_setting() {
    let sandbox = with_linker();
    sandbox.write("corpus", corpus(300));
    sandbox.write("gold", corpus(20).replace("갔다", "왔다"));
    sandbox.write("triples", "singer\t출생지\t제주도\nsinger\t친구\tnobody\n");
    let figure = |flags: &str, pointer: &str| {
        sandbox.run(&format!("link --linker linker gold --out found --top 9 {flags}"));
        sandbox.json("eval links found gold --json").pointer(pointer).unwrap().as_f64().unwrap()
    };
    assert!(figure("--spans", "/accuracy") < 0.8);
    for settings in [
        "--mode names",
        "--graph none --mode spans",
        "--graph gat --mode joint",
        "--graph kg --mode pipeline",
    ] {
        let notes =
            sandbox.run(&format!("{TRAIN} --triples triples --dev corpus {settings}")).notes;
        assert!(
            notes.contains("left out 1 triple") && notes.contains("dev accuracy 1.0000"),
            "{notes}"
        );
        assert_eq!(
            [figure("--spans", "/accuracy"), figure("", "/links/f1")],
            [1.0; 2],
            "{settings}"
        );
    }
    assert_eq!(figure("--spans", "/candidate_recall"), 1.0);
}

#[test]
fn the_number_of_threads_changes_neither_training_nor_answers() {
    let sandbox = with_linker();
    sandbox.write("corpus", corpus(30));
    sandbox.write("text", TEXT.repeat(50) + &TEXT.replace('\n', " ").repeat(100));
    let [one, four] = ["1", "4"].map(|threads| {
        let run =
            |arguments| finish(sandbox.command(arguments).env("RAYON_NUM_THREADS", threads), 0);
        run(TRAIN);
        run(LINK).out
    });
    assert_eq!(one, four);
}

#[test]
fn a_threshold_decides_how_much_is_reported() {
    let sandbox = with_linker();
    sandbox.write("text", "어제 Jeju에 갔다.");
    let found = |flags| links(&sandbox.run(&format!("{LINK} {flags}")).out);
    assert!(found("--threshold 0").len() > 1);
    assert_eq!(found(""), ["Jeju=제주도"]);
    assert!(found("--threshold 1").is_empty());
}

#[test]
fn an_added_namesake_turns_nil_into_a_link() {
    let sandbox = with_linker();
    sandbox
        .write("text", "투수 이승철이 어제 경기에서 삼진 열 개를 잡으며 이겼다.\n철벽맨이 왔다.");
    assert_eq!(links(&sandbox.run(LINK).out), ["이승철=NIL"]);
    let pitcher = json!({ "id": "이승철 (야구)", "aliases": ["철벽맨"], "description": "삼진을 잡는 투수이다." });
    sandbox.write("new", pitcher.to_string());
    sandbox.run("linker add linker new");
    assert_eq!(links(&sandbox.run(LINK).out), ["이승철=이승철 (야구)", "철벽맨=이승철 (야구)"]);
    assert!(sandbox.fail("linker add linker new", 1).contains("new:1: duplicate id"));
}

#[test]
fn entities_are_replaced_and_removed_with_no_training() {
    let sandbox = with_linker();
    sandbox.write("corpus", corpus(20));
    sandbox.run(TRAIN);
    sandbox.write("text", "제주도는 탐라국이었다.\n가온패드를 샀다.");
    let linked = || {
        Vec::from_iter(links(&sandbox.run(LINK).out).into_iter().filter(|it| !it.ends_with("=NIL")))
    };
    sandbox.write(
        "new.csv",
        "id,aliases,description\n제주도,탐라국,한라산이 있는 섬이다.\n가온패드,,태블릿\n",
    );
    assert!(
        sandbox
            .run("linker add linker new.csv --replace")
            .notes
            .contains("Added 1 entity to linker, and replaced 1")
    );
    assert_eq!(linked(), ["제주도=제주도", "탐라국=제주도", "가온패드=가온패드"]);

    sandbox.write("ids", "\u{FEFF}제주도\r\n\r\n울릉도\r\n");
    assert!(
        sandbox
            .fail("linker remove linker ids", 1)
            .contains("ids:3: the linker has no entity \"울릉도\"")
    );
    assert_eq!(linked().len(), 3);
    sandbox.write("ids", "제주도\n");
    sandbox.run("linker remove linker ids");
    assert_eq!(linked(), ["가온패드=가온패드"]);

    assert!(sandbox.run(TRAIN).notes.contains("About to drop 1 added entity"));
}

#[test]
fn matches_give_counterparts_from_either_side() {
    let sandbox = with_linker();
    for matches in ["济州岛\t제주도\n", "left,right\n제주도,济州岛\n"] {
        sandbox.write("matches", matches);
        let answers = documents(&sandbox.run(&format!("{LINK} --same-as matches")).out);
        assert_eq!(answers[0]["mentions"][1]["same_as"], "济州岛");
        assert_eq!(answers[0]["mentions"][0].get("same_as"), None);
    }
}

#[test]
fn a_line_on_standard_input_is_answered_before_the_next_arrives() {
    let sandbox = with_linker();
    let mut command = sandbox.command("link --linker linker");
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
    let mut child = command.spawn().unwrap();
    let mut answers = BufReader::new(child.stdout.take().unwrap()).lines();
    for (line, expected) in TEXT.lines().zip(LINKED.chunks(2)) {
        write!(child.stdin.as_ref().unwrap(), "{line}\r\n").unwrap();
        assert_eq!(links(&answers.next().unwrap().unwrap()), expected);
    }
    assert!(child.wait().unwrap().success());
}

#[test]
fn a_linker_of_version_1_gives_the_answers_that_it_gave() {
    let (sandbox, fixture) =
        (Sandbox::new(), concat!(env!("CARGO_MANIFEST_DIR"), "/fixtures/linker-v1"));
    sandbox.write("text", "공연 이승철이 제주도에 왔다.\n축제 이승철이 한라산에 올랐다.\n");
    let output = finish(sandbox.command("link text --linker").arg(fixture), 0).out;
    assert_eq!(links(&output), ["이승철=actor", "제주도=제주도", "이승철=singer", "한라산=한라산"]);
}

/// Its titles, an added entity and an anchor hold dots and dashes that were then part of a key.
#[test]
fn a_linker_of_the_first_normaliser_keeps_its_answers_and_gains_other_spellings() {
    let sandbox = Sandbox::new();
    unpack("linker-v1-dots", &sandbox, "linker");
    let as_stored = ["스티브•잡스=jobs", "청일—전쟁=war", "갑오•전역=war", "장뤼크∙고다르=godard"];
    let respelt = ["스티브 잡스=jobs", "갑오전역=war", "장뤼크·고다르=godard", "삼성전자=samsung"];
    let expected = [as_stored, respelt].concat();
    let names = expected.iter().filter_map(|link| link.split('=').next());
    sandbox.write("text", String::from_iter(names.map(|name| format!("{name} 이야기\n"))));
    let before = sandbox.run(LINK).out;
    assert_eq!(links(&before), expected);

    // Adding writes the new keys back.
    sandbox.write("added", r#"{"id": "가온"}"#);
    sandbox.run("linker add linker added");
    assert_eq!(sandbox.run(LINK).out, before);
}

/// Copies a fixture whose files are compressed into a folder of the sandbox.
fn unpack(fixture: &str, sandbox: &Sandbox, folder: &str) {
    let fixture = format!("{}/fixtures/{fixture}", env!("CARGO_MANIFEST_DIR"));
    for packed in fs::read_dir(fixture).unwrap().map(|entry| entry.unwrap().path()) {
        let mut bytes = Vec::new();
        BzDecoder::new(fs::File::open(&packed).unwrap()).read_to_end(&mut bytes).unwrap();
        sandbox.write(&format!("{folder}/{}", packed.file_stem().unwrap().display()), bytes);
    }
}

#[test]
fn training_goes_on_from_a_checkpoint_of_version_1() {
    let sandbox = with_linker();
    sandbox.write("corpus", corpus(20));
    unpack("linker-checkpoint-v1", &sandbox, "linker/checkpoint");
    let notes = sandbox.run(TRAIN).notes;
    assert!(notes.contains("Resuming after 1 epoch") && !notes.contains("Epoch 1:"), "{notes}");
    assert_eq!(links(&sandbox.run(LINK).out), LINKED);
}
