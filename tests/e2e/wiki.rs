//! `ieum wiki`, and the commands that read what it writes.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;

use sha2::{Digest, Sha256};

use crate::sandbox::Sandbox;

const KOREAN: [&str; 4] = ["서울", "대한민국", "한강", "부산"];
const CHINESE: [&str; 4] = ["首尔", "韩国", "汉江", "釜山"];

/// Each page links to the next, in its infobox and in its text.
fn dump(titles: [&str; 4]) -> String {
    let page = |number: usize| {
        let (title, next) = (titles[number], titles[(number + 1) % titles.len()]);
        let text = format!("{{{{Infobox|next=[[{next}]]}}}}'''{title}'''은 [[{next}]]에 가깝다.");
        format!(
            "<page><title>{title}</title><ns>0</ns><id>{number}</id><revision><id>9</id><text>{text}</text></revision></page>\n"
        )
    };
    format!("<mediawiki>\n{}</mediawiki>\n", (0..titles.len()).map(page).collect::<String>())
}

/// A stream for each line.
fn multistream(xml: &str) -> Vec<u8> {
    let mut bytes = Vec::new();
    for line in xml.split_inclusive('\n') {
        bzip2::read::BzEncoder::new(line.as_bytes(), Default::default())
            .read_to_end(&mut bytes)
            .unwrap();
    }
    bytes
}

#[test]
fn the_output_trains_a_linker_as_it_is() {
    let sandbox = Sandbox::new();
    sandbox.write("ko.xml.bz2", multistream(&dump(KOREAN)));
    sandbox.write("page_props.sql", "INSERT INTO `page_props` VALUES (0,'wikibase_item','Q8684',NULL),(3,'disambiguation','',NULL);");
    let notes = sandbox.run("wiki ko.xml.bz2 page_props.sql --out new/ko").notes;
    assert!(notes.contains("4 pages: 3 articles, 0 redirects, 1 disambiguation page"), "{notes}");
    sandbox.run(
        "linker train --entities new/ko/entities.jsonl --corpus new/ko/train.jsonl \
         --dev new/ko/dev.jsonl --triples new/ko/triples.tsv --out linker",
    );
    sandbox
        .write("text.jsonl", r#"{"text": "서울에 갔다.", "mentions": [{"start": 0, "end": 2}]}"#);
    let linked = sandbox.json("link --linker linker --spans text.jsonl");
    assert_eq!(linked["mentions"][0]["wikidata"], "Q8684");
}

#[test]
fn so_does_that_of_a_wiki_with_no_infobox() {
    let sandbox = Sandbox::new();
    sandbox.write("ko.xml", dump(KOREAN).replace("Infobox", "Note"));
    sandbox.run("wiki ko.xml --out .");
    let train = "linker train --entities entities.jsonl --triples triples.tsv --out linker";
    assert!(sandbox.run(train).notes.contains("4 entities, 0 triples"));
}

#[test]
fn two_editions_triples_align_as_they_are() {
    let sandbox = Sandbox::new();
    for (language, titles) in [("zh", CHINESE), ("ko", KOREAN)] {
        sandbox.write("dump.xml", dump(titles));
        sandbox.run(&format!("wiki dump.xml --out {language}"));
    }
    sandbox.write("seeds.tsv", "首尔\t서울\n韩国\t대한민국\n");
    let matches = sandbox.run("align zh/triples.tsv ko/triples.tsv --seeds seeds.tsv").out;
    assert!(matches.contains("汉江\t한강\t"), "{matches}");
}

#[test]
fn a_faulty_run_says_why_and_leaves_the_old_files() {
    let sandbox = Sandbox::new();
    sandbox.write("zh.xml", dump(CHINESE));
    sandbox.run("wiki zh.xml --out out");
    let old = sandbox.read("out/entities.jsonl");

    let archive = multistream(&dump(KOREAN));
    sandbox.write("cut.xml.bz2", &archive[..archive.len() - 100]);
    sandbox.write("plain.xml.bz2", dump(KOREAN));
    sandbox.write("empty.xml", "<mediawiki/>");
    for (dump, expected) in [
        ("cut.xml.bz2", "of the XML, after page 3 (\"한강\")"),
        ("plain.xml.bz2", "not bzip2 data"),
        ("empty.xml", "no articles"),
        ("zh.xml absent.xml", "absent.xml: "),
        ("out/train.jsonl", "is also an input"),
    ] {
        let message = sandbox.fail(&format!("wiki {dump} --out out"), 1);
        assert!(message.contains(expected), "{message}");
    }
    sandbox.fail("wiki zh.xml --out out --held-out 5", 2);

    // The last part cannot be written, so no earlier one may be replaced.
    std::fs::remove_file(sandbox.path("out/triples.tsv")).unwrap();
    sandbox.write("out/triples.tsv/kept", "");
    sandbox.write("ko.xml", dump(KOREAN));
    assert!(sandbox.fail("wiki ko.xml --out out", 1).contains("triples.tsv: cannot be written"));
    assert_eq!(sandbox.read("out/entities.jsonl"), old);
    assert_eq!(std::fs::read_dir(sandbox.path("out")).unwrap().count(), 5);
}

#[test]
fn a_wikipedia_is_downloaded_with_its_wikidata_ids() {
    let (sandbox, listener) = (Sandbox::new(), TcpListener::bind("127.0.0.1:0").unwrap());
    let exports =
        format!("http://{}/other/mediawiki_content_current/zhwiki", listener.local_addr().unwrap());
    let shard = multistream(&dump(CHINESE));
    let checksum =
        String::from_iter(Sha256::digest(&shard).iter().map(|byte| format!("{byte:02x}")));
    let mut table = flate2::write::GzEncoder::new(Vec::new(), Default::default());
    table.write_all(b"INSERT INTO `page_props` VALUES (0,'wikibase_item','Q8684',NULL);").unwrap();
    let replies = [
        ("/zhwiki/ ", br#"<a href="2026-01-01/">"#.to_vec()),
        ("/2026-01-01/xml/bzip2/SHA256SUMS ", format!("{checksum}  p1.xml.bz2\n").into()),
        ("/p1.xml.bz2 ", shard),
        (" /zhwiki/latest/zhwiki-latest-page_props.sql.gz ", table.finish().unwrap()),
    ];
    std::thread::spawn(move || {
        for (path, body) in replies {
            let (mut stream, _) = listener.accept().unwrap();
            let lines = BufReader::new(&stream).lines().map(Result::unwrap);
            let request = Vec::from_iter(lines.take_while(|line| !line.is_empty())).join("\n");
            let status = if request.contains(path) && request.contains("(me@example.org)") {
                200
            } else {
                403
            };
            write!(
                stream,
                "HTTP/1.1 {status} -\r\nContent-Length: {}\r\nConnection: close\r\n\r\n",
                body.len()
            )
            .unwrap();
            stream.write_all(&body).unwrap();
        }
    });
    sandbox
        .run(&format!("wiki --download zh --contact me@example.org --exports {exports} --out zh"));
    assert!(sandbox.read("zh/entities.jsonl").contains("Q8684"));
}
