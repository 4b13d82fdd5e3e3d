use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::path::Path;
use std::sync::mpsc::{Receiver, channel};

use clap::Parser;
use serde_json::Value;

use super::*;
use crate::datasets::sha256;
use crate::namesakes::Namesakes;

#[derive(Parser)]
struct Command {
    #[command(flatten)]
    args: Args,
}

fn reproduce(out: &Path, flags: &str) -> Result<Value> {
    let arguments = format!("xtask --out {} {flags}", out.display());
    run(&Command::try_parse_from(arguments.split(' '))?.args)?;
    Ok(serde_json::from_slice(&fs::read(out.join("results.json"))?)?)
}

#[test]
fn every_model_is_reported_and_a_finished_run_is_not_repeated() {
    let folder = tempfile::tempdir().unwrap();
    let (data, out) = (folder.path().join("people"), folder.path().join("out"));
    Namesakes { names: 60, bearers: 4, documents: 100 }.write(&data).unwrap();
    let flags = format!("--data {} --quick", data.display());
    let first = reproduce(&out, &format!("{flags} --models 8")).unwrap();
    let all = reproduce(&out, &flags).unwrap();
    let runs = all["runs"].as_array().unwrap();
    assert!(runs.iter().map(|run| run["model"].as_u64().unwrap()).eq(1..=8));
    // A repeated run would have taken another time.
    assert_eq!(runs[7], first["runs"][0]);

    let figure =
        |model: usize, path: &str| runs[model - 1]["tests"][0].pointer(path).unwrap().as_f64();
    assert!(figure(1, "/given/accuracy") > Some(0.9));
    assert!(figure(1, "/given_most_frequent/accuracy") < Some(0.6));
    assert!(figure(7, "/raw/links/f1") > Some(0.8));
    assert_eq!(figure(7, "/raw/mentions/f1"), figure(4, "/raw/mentions/f1"));
    let tables = fs::read_to_string(out.join("tables.md")).unwrap();
    for expected in ["| 96.33 |", "| 89.05 / 86.42 |", "Most frequent entity", "Candidate recall"] {
        assert!(tables.contains(expected), "{expected}");
    }
}

#[test]
fn the_literal_model_cannot_tell_namesakes_apart_by_the_features() {
    let folder = tempfile::tempdir().unwrap();
    let data = folder.path().join("people");
    Namesakes { names: 60, bearers: 4, documents: 100 }.write(&data).unwrap();
    let [usual, literal] = ["", " --literal"].map(|flag| {
        let results = reproduce(
            &folder.path().join("out"),
            &format!("--data {} --quick --models 3{flag}", data.display()),
        );
        results.unwrap()["runs"][0]["tests"][0]["given"]["accuracy"].as_f64().unwrap()
    });
    assert!(literal < 0.6 && usual > 0.9, "{literal} {usual}");
}

/// One stream of bzip2 with so many linked articles that every split gets some.
fn shard() -> Vec<u8> {
    let page = |number: usize| {
        let text =
            format!("[[도시{}]]의 이웃인 곳이며 오래된 항구가 있는 도시이다.", (number + 1) % 600);
        format!("<page><title>도시{number}</title><revision><text>{text}</text></revision></page>")
    };
    let mut encoder = bzip2::write::BzEncoder::new(Vec::new(), bzip2::Compression::fast());
    write!(encoder, "<mediawiki>{}</mediawiki>", String::from_iter((0..600).map(page))).unwrap();
    encoder.finish().unwrap()
}

/// A loopback mirror whose newest export is unfinished, and which breaks off a first transfer of
/// the shard. Gives its address and the requests that it hears.
fn mirror(checksum: String) -> (String, Receiver<String>) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = format!("http://{}/kowiki/", listener.local_addr().unwrap());
    let (heard, requests) = channel();
    std::thread::spawn(move || {
        for mut stream in listener.incoming().map(Result::unwrap) {
            let lines = BufReader::new(&stream).lines().map(Result::unwrap);
            let request = Vec::from_iter(lines.take_while(|line| !line.is_empty())).join("\n");
            let (status, body, missing) = match request.split(' ').nth(1).unwrap() {
                "/kowiki/" => (200, br#"<a href="2026-01-01/"><a href="2026-02-01/">"#.into(), 0),
                "/kowiki/2026-01-01/xml/bzip2/SHA256SUMS" => {
                    (200, format!("{checksum}  ./p1.xml.bz2\n").into(), 0)
                }
                "/kowiki/2026-01-01/xml/bzip2/p1.xml.bz2" if request.contains("bytes=100-") => {
                    (206, shard()[100..].into(), 0)
                }
                "/kowiki/2026-01-01/xml/bzip2/p1.xml.bz2" => (200, shard()[..100].into(), 9),
                _ => (404, Vec::new(), 0),
            };
            heard.send(request).unwrap();
            let length = body.len() + missing;
            write!(stream, "HTTP/1.1 {status} -\r\nContent-Length: {length}\r\n").unwrap();
            stream.write_all(&[b"Connection: close\r\n\r\n", &body[..]].concat()).unwrap();
        }
    });
    (address, requests)
}

fn download_flags(address: &str, cache: &Path) -> String {
    let cache = cache.display();
    format!("--exports {address} --cache {cache} --contact me@example.org --quick --models 1")
}

#[test]
fn the_newest_complete_export_is_downloaded_once_under_the_users_name() {
    let (folder, (address, requests)) = (tempfile::tempdir().unwrap(), mirror(sha256(&shard())));
    let flags = download_flags(&address, folder.path());
    let results = reproduce(&folder.path().join("out"), &flags).unwrap();
    assert_eq!(results["data"]["name"], "kowiki-2026-01-01");
    assert_eq!(results["runs"][0]["tests"][0]["given"]["candidate_recall"], 1.0);
    let [priors, _, dev] = [0, 1, 2].map(|at| results["data"]["contexts"][at].as_u64().unwrap());
    assert_eq!(priors + dev + results["data"]["tests"][0]["contexts"].as_u64().unwrap(), 600);
    let heard: Vec<_> = requests.try_iter().collect();
    assert_eq!(heard.len(), 5);
    assert!(heard.iter().all(|request| request.contains("(me@example.org)")));

    reproduce(&folder.path().join("out"), &format!("{flags} --date 2026-01-01")).unwrap();
    assert_eq!(requests.try_iter().count(), 0);
}

#[test]
fn a_shard_with_another_checksum_is_refused_and_removed() {
    let (folder, (address, _requests)) = (tempfile::tempdir().unwrap(), mirror(sha256(b"other")));
    let error = reproduce(folder.path(), &download_flags(&address, folder.path())).unwrap_err();
    assert!(error.to_string().contains("came with the SHA-256"), "{error}");
    assert_eq!(fs::read_dir(folder.path().join("kowiki-2026-01-01")).unwrap().count(), 0);
}

#[test]
fn a_download_needs_a_contact() {
    let error = Command::try_parse_from(["xtask"]).err().unwrap();
    assert!(error.to_string().contains("--contact"));
}
