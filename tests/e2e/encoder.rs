//! `--encoder` for a linker and for a finder, from a folder and from a hub on the loopback address.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::path::PathBuf;
use std::sync::mpsc::{Receiver, channel};

use ieum_transformer::{Family, toy};
use serde_json::{Value, json};

use crate::sandbox::{Sandbox, finish};

const COMMIT: &str = "0123456789abcdef0123456789abcdef01234567";
const TRAIN: &str = "linker train --entities entities.jsonl --out linker";
const ENTITIES: [(&str, &str); 2] = [("배 (과일)", "열매"), ("배 (선박)", "탈것")];
/// They share no character with the descriptions, so the meaning has to be learned.
const CLUES: [&str; 2] = ["달고 맛난", "크고 빠른"];

fn sandbox(family: Family) -> Sandbox {
    let sandbox = Sandbox::new();
    let entities =
        ENTITIES.map(|(id, text)| format!("{}\n", json!({"id": id, "description": text})));
    sandbox.write("entities.jsonl", entities.concat());
    let document = |number: usize| {
        let mention = json!({"start": 6, "end": 7, "entity": ENTITIES[number % 2].0});
        let text = format!("{} 배가 {number}", CLUES[number % 2]);
        format!("{}\n", json!({"text": text, "mentions": [mention]}))
    };
    sandbox.write("corpus.jsonl", (0..640).map(document).collect::<String>());
    std::fs::create_dir(sandbox.path("model")).unwrap();
    let model = toy(family, &(entities.concat() + &CLUES.concat())).unwrap();
    model.save(&sandbox.path("model")).unwrap();
    sandbox
}

/// The answer for the 배 that ends a text.
fn link(sandbox: &Sandbox, before: &str) -> Value {
    let start = before.chars().count() + 1;
    let text =
        json!({"text": format!("{before} 배가"), "mentions": [{"start": start, "end": start + 1}]});
    sandbox.write("text.jsonl", text.to_string());
    sandbox.json("link --linker linker --spans text.jsonl")["mentions"][0].take()
}

#[test]
fn a_tuned_finder_serves_both_names_and_link() {
    let sandbox = sandbox(Family::XlmRoberta);
    let train = "finder train --encoder model --corpus corpus.jsonl --out finder --epochs 30";
    assert!(sandbox.fail(train, 1).contains("corpus.jsonl:1: a mention has no \"type\""));
    let typed = sandbox.read("corpus.jsonl").replace(r#""entity""#, r#""type":"thing","entity""#);
    sandbox.write("corpus.jsonl", typed);
    sandbox.run(train);
    sandbox.run(TRAIN);
    sandbox.write("text", "달고 맛난 배가 7");
    for command in ["names", "link --linker linker"] {
        let found = sandbox.json(&format!("{command} --finder finder text"))["mentions"][0].take();
        assert_eq!([&found["text"], &found["type"]], ["배", "thing"], "{command}");
    }
    assert!(sandbox.fail("names --finder corpus.jsonl text", 1).contains("not a name finder"));
}

#[test]
fn a_linker_keeps_its_encoder_whether_frozen_or_tuned() {
    let sandbox = sandbox(Family::XlmRoberta);
    let train = |options: &str| {
        sandbox.run(&format!("{TRAIN} --corpus corpus.jsonl --epochs 2 --encoder model {options}"));
        let answers = CLUES.map(|clue| link(&sandbox, clue));
        assert_eq!(
            answers.each_ref().map(|it| &it["entity"]),
            ENTITIES.map(|(id, _)| id).each_ref()
        );
        answers
    };
    let frozen = train("");
    assert_eq!(train("--fine-tune false"), frozen);
    let tuned = train("--fine-tune true");
    assert_ne!(tuned, frozen);

    std::fs::remove_dir_all(sandbox.path("model")).unwrap();
    assert_eq!(link(&sandbox, CLUES[0]), tuned[0]);
    // Far longer than the model's positions reach.
    assert_eq!(link(&sandbox, &"달고 맛난 ".repeat(400))["text"], "배");
    sandbox.write("new.jsonl", r#"{"id": "한라봉", "description": "제주의 귤"}"#);
    sandbox.run("linker add linker new.jsonl");
    sandbox.write("text.jsonl", r#"{"text": "한라봉이", "mentions": [{"start": 0, "end": 3}]}"#);
    let linked = sandbox.json("link --linker linker --spans --top 1 text.jsonl");
    assert_eq!(linked["mentions"][0]["candidates"][0]["entity"], "한라봉");
}

/// Serves `folder` as `owner/model`, but breaks off the first transfer of the weights. Gives its
/// address and the requests' headers.
fn hub(folder: PathBuf) -> (String, Receiver<String>) {
    let (listener, (heard, requests)) = (TcpListener::bind("127.0.0.1:0").unwrap(), channel());
    let address = format!("http://{}", listener.local_addr().unwrap());
    let mut has_broken = false;
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let lines = BufReader::new(&stream).lines().map_while(Result::ok);
            let request = Vec::from_iter(lines.take_while(|line| !line.is_empty())).join("\n");
            let path = request.split(' ').nth(1).unwrap();
            let answer = |sha| ("200 OK", json!({"sha": sha}).to_string().into_bytes());
            let (status, body) = match path.strip_prefix(&format!("/owner/model/resolve/{COMMIT}/"))
            {
                Some(file) => ("200 OK", std::fs::read(folder.join(file)).unwrap()),
                None if path == "/api/models/owner/model/revision/main" => answer(COMMIT),
                None if path == "/api/models/owner/odd/revision/main" => answer("../../elsewhere"),
                None => ("404 Not Found", Vec::new()),
            };
            let breaks = path.ends_with("safetensors") && !std::mem::replace(&mut has_broken, true);
            let head = format!(
                "HTTP/1.1 {status}\r\nContent-Length: {}\r\nConnection: close\r\n\r\n",
                body.len()
            );
            heard.send(request).unwrap();
            stream.write_all(&[head.as_bytes(), &body[usize::from(breaks)..]].concat()).unwrap();
        }
    });
    (address, requests)
}

#[test]
fn a_model_is_downloaded_once_and_only_whole() {
    let sandbox = sandbox(Family::Bert);
    let (address, requests) = hub(sandbox.path("model"));
    let train = |name: &str, offline: &str, code| {
        let mut command = sandbox.command(&format!("{TRAIN} --encoder {name}"));
        command
            .env("HF_ENDPOINT", &address)
            .env("HF_HUB_CACHE", "cache")
            .env("HF_TOKEN", "made-up");
        finish(command.env("HF_HUB_OFFLINE", offline).env("NO_PROXY", "127.0.0.1"), code).notes
    };
    for (name, offline, expected) in [
        ("owner/model", "1", "HF_HUB_OFFLINE forbids"),
        ("owner/absent", "0", "owner/absent: is not a folder, and the hub has no such model"),
        ("owner/odd", "0", "does not answer as a hub does"),
        ("./absent", "0", "is neither a folder nor a name"),
        (".", "0", "config.json: is missing"),
        ("owner/model", "0", "the download of model.safetensors failed"),
    ] {
        let message = train(name, offline, 1);
        assert!(message.contains(expected) && !sandbox.path("linker").exists(), "{message}");
    }
    assert!(requests.try_iter().all(|request| request.contains("Bearer made-up")));

    sandbox.write("home/token", "saved-by-login\n");
    let mut command = sandbox.command(&format!("{TRAIN} --encoder owner/absent"));
    command.envs([("HF_ENDPOINT", &*address), ("HF_HOME", "home"), ("NO_PROXY", "127.0.0.1")]);
    finish(
        command.env_remove("HF_TOKEN").env_remove("HF_TOKEN_PATH").env_remove("HF_HUB_OFFLINE"),
        1,
    );
    assert!(requests.try_recv().unwrap().contains("Bearer saved-by-login"));

    train("owner/model", "0", 0);
    assert_eq!(requests.try_iter().count(), 2, "the commit, and the one file that was missing");
    assert_eq!(sandbox.read("cache/models--owner--model/refs/main"), COMMIT);
    train("owner/model", "0", 0);
    assert_eq!(requests.try_iter().count(), 0);
    sandbox.fail(&format!("{TRAIN} --fine-tune true"), 2);
}
