//! `ieum merge`.

use crate::dedupe::{CUSTOMERS, MEMBERS};
use crate::sandbox::Sandbox;

fn with_tables() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("a.csv", CUSTOMERS);
    sandbox.write("b.csv", MEMBERS);
    sandbox
}

#[test]
fn a_table_has_a_row_for_each_thing_with_columns_united_and_conflicts_kept() {
    let sandbox = with_tables();
    let notes = sandbox.run("merge a.csv b.csv --out m.csv").notes;
    assert!(
        notes.contains("8 things: 3 on both sides, 4 only on the left, 1 only on the right"),
        "{notes}"
    );
    assert!(notes.contains("1 in `전화`") && !notes.contains("in `생년월일`"), "{notes}");
    let merged = sandbox.read("m.csv");
    let lines = Vec::from_iter(merged.lines());
    assert_eq!(lines[0], "left_id,right_id,confidence,고객번호,이름,생년월일,전화,주소,메모,grade");
    assert!(lines[1].starts_with("C10|C2,1,") && lines[1].ends_with(",'=VIP,gold"), "{merged}");
    assert!(
        lines[3].contains(",박지영,1979-05-21|19790521,010-5550-4321|010 5550 0000,"),
        "{merged}"
    );
    assert_eq!(lines[8], ",3,,,정하늘,19880101,010 5550 1357,,,gold");

    sandbox.run("align a.csv b.csv --out matches.tsv");
    sandbox.run("merge a.csv b.csv --matches matches.tsv --out again.csv");
    assert_eq!(sandbox.read("again.csv"), merged);
}

#[test]
fn a_workbook_and_parquet_keep_text_as_text() {
    let sandbox = with_tables();
    for file in ["m.xlsx", "m.parquet"] {
        sandbox.run(&format!("merge a.csv b.csv --out {file}"));
        let again = sandbox.run(&format!("dedupe {file} --id= --label 메모")).out;
        assert!(again.lines().nth(1).unwrap().ends_with("\t'=VIP"), "{again}");
    }
    assert!(sandbox.fail("merge a.csv b.csv --out m.json", 2).contains("is written as"));
}

#[test]
fn a_graph_has_a_node_for_each_thing_and_reads_back_alike_in_every_form() {
    let sandbox = Sandbox::new();
    let label = "<http://www.w3.org/2000/01/rdf-schema#label>";
    let edges = |side: &str, relation: &str, ends: [[u8; 2]; 2]| {
        String::from_iter(ends.map(|[head, tail]| {
            format!("<http://{side}/{head}> <http://{side}/{relation}> <http://{side}/{tail}> .\n")
        }))
    };
    sandbox.write(
        "l.nt",
        edges("l", "in", [[1, 2], [3, 2]]) + &format!("<http://l/1> {label} \"釜山\"@zh .\n"),
    );
    sandbox.write(
        "r.nt",
        edges("r", "has", [[2, 1], [2, 3]])
            + &format!(
                "<http://r/1> {label} \"부산\"@ko .\n<http://r/2> <http://r/has> <http://r/9> .\n"
            ),
    );
    sandbox.write(
        "m.tsv",
        String::from_iter((1..4).map(|at| format!("http://l/{at}\thttp://r/{at}\n"))),
    );
    let counts = ["g.nt", "g.ttl", "g.tsv"].map(|file| {
        sandbox.run(&format!("merge l.nt r.nt --matches m.tsv --out {file}"));
        let notes = sandbox.run(&format!("import {file} --out store")).notes;
        notes.lines().find(|line| line.starts_with("store: ")).unwrap().to_owned()
    });
    assert_eq!(
        counts,
        ["store: 7 entities, 6 triples, 2 relations, 2 labels, 10 attribute values"; 3]
    );
    let merged = sandbox.read("g.nt");
    for statement in [
        format!("<http://l/1> {label} \"부산\"@ko ."),
        "<http://l/1> <http://www.w3.org/2002/07/owl#sameAs> <http://r/1> .".into(),
        "<http://r/9> <http://l/in> <http://l/2> .".into(),
    ] {
        assert!(merged.contains(&statement), "{merged}");
    }
}

#[test]
fn values_keep_their_datatypes_and_languages_and_labels_their_predicates() {
    let sandbox = Sandbox::new();
    let statements = [
        r#"<http://l/founded> "1394"^^<http://www.w3.org/2001/XMLSchema#gYear> ."#,
        r#"<http://l/area> "605"^^<http://l/squareKilometre> ."#,
        r#"<http://l/motto> "마음이 모이면"@ko ."#,
        r#"<http://www.w3.org/2004/02/skos/core#altLabel> "한양"@ko ."#,
    ]
    .map(|rest| format!("<http://l/1> {rest}\n"));
    sandbox.write("l.nt", statements.concat());
    sandbox.write("r.csv", "id,name,note\nx,서울,a|b\n");
    sandbox.write("m.tsv", "http://l/1\tx\n");
    for file in ["g.nt", "g.csv"] {
        sandbox.run(&format!("merge l.nt r.csv --matches m.tsv --out {file}"));
    }
    let (graph, table) = (sandbox.read("g.nt"), sandbox.read("g.csv"));
    assert!(statements.iter().all(|statement| graph.contains(statement)), "{graph}");
    let row = r#""""605""^^<http://l/squareKilometre>",1394,마음이 모이면,한양|서울,"""a|b""""#;
    assert!(table.trim_end().ends_with(row), "{table}");
}

#[test]
fn plain_labels_are_united_with_a_table_s_names_beside_other_labels() {
    let sandbox = Sandbox::new();
    sandbox.write("l.nt", "<l:1> <http://www.w3.org/2000/01/rdf-schema#label> \"서울\" .\n<l:1> <l:altLabel> \"한양\" .\n");
    sandbox.write("r.csv", "id,이름\nx,Seoul\n");
    sandbox.write("m.tsv", "l:1\tx\n");
    sandbox.run("merge l.nt r.csv --matches m.tsv --out g.csv");
    assert_eq!(sandbox.read("g.csv").lines().nth(1), Some("l:1,x,1,서울|Seoul,한양"));
    let notes = sandbox.run("merge l.nt r.csv --out g.csv").notes;
    assert!(!notes.contains("-0%"), "{notes}");
}

#[test]
fn the_further_columns_of_edges_stay_with_their_rows() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "l.csv",
        "source,target,type,amount,day\na,b,paid,5,1일\na,c,paid,,2일\na,b,paid,7,3일\n",
    );
    sandbox.write("r.csv", "source,target,type,amount\nx,y,paid,9\n");
    sandbox.write("m.tsv", "a\tx\nc\ty\n");
    let notes = sandbox.run("merge l.csv r.csv --matches m.tsv --out g.csv").notes;
    assert!(!notes.contains("ignored"), "{notes}");
    let table = sandbox.read("g.csv");
    let lines = Vec::from_iter(table.lines());
    assert_eq!(lines[0], "left_id,right_id,confidence,paid,paid.to,paid.amount,paid.day");
    assert_eq!(lines[1], "a,x,1,b|c,b|c|b|c,5||7|9,1일|2일|3일|");

    sandbox.run("merge l.csv r.csv --matches m.tsv --out g.nt");
    let graph = sandbox.read("g.nt");
    let last = graph.lines().filter_map(|line| line.strip_prefix("<urn:ieum:node:edge%3A4> "));
    let rdf = "<http://www.w3.org/1999/02/22-rdf-syntax-ns#";
    assert_eq!(
        Vec::from_iter(last),
        [
            r#"<urn:ieum:property:amount> "9" ."#.into(),
            format!("{rdf}object> <urn:ieum:node:c> ."),
            format!("{rdf}predicate> <urn:ieum:property:paid> ."),
            format!("{rdf}subject> <urn:ieum:node:a> ."),
        ]
    );
}
