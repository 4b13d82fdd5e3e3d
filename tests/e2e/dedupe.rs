//! Duplicates: `ieum dedupe`, `ieum eval clusters`, and how `ieum align` treats them.

use std::collections::BTreeMap;

use crate::sandbox::Sandbox;

/// Model-written: two people entered twice, a namesake, and two sisters who share a home.
pub(crate) const CUSTOMERS: &str = "고객번호,이름,생년월일,전화,주소,메모
C10,김민수,1984-03-07,010-5550-1234,서울 강남구 테헤란로 12,=VIP
C2,김민수,1984년 3월 7일,01055501234,서울시 강남구 테헤란로 12,
C3,김민수,1991-11-02,010-5550-9876,부산 해운대구 우동 77,
C4,박지영,1979-05-21,010-5550-4321,대전 유성구 대학로 99,
C5,박지연,1982-01-30,010-5550-4321,대전 유성구 대학로 99,동생
C6,이서준,2001-08-15,,인천 연수구 송도동 3,
C7,이서준,2001-08-15,010-5550-7777,,재구매
C8,최유진,1995-12-25,010-5550-2468,광주 북구 용봉로 1,
";
pub(crate) const MEMBERS: &str = "id,name,birthday,mobile,grade
1,김민수,19840307,010 5550 1234,gold
2,박지영,19790521,010 5550 0000,silver
3,정하늘,19880101,010 5550 1357,gold
4,최유진,19951225,010 5550 2468,
5,최유진,19951225,010 5550 2468,bronze
";

fn rows(table: &str) -> impl Iterator<Item = Vec<&str>> {
    table.lines().skip(1).map(|line| line.split('\t').collect())
}

/// The clusters of several records.
fn clusters(table: &str) -> Vec<String> {
    let mut members = BTreeMap::<_, Vec<_>>::new();
    rows(table).for_each(|row| members.entry(row[1]).or_default().push(row[0]));
    assert!(members.iter().all(|(name, members)| members.contains(name)));
    let mut several =
        Vec::from_iter(members.values().filter(|it| it.len() > 1).map(|it| it.join(" ")));
    several.sort();
    several
}

fn pairs(table: &str) -> Vec<String> {
    let mut pairs = Vec::from_iter(rows(table).map(|row| row[..2].join("-")));
    pairs.sort();
    pairs
}

#[test]
fn duplicates_are_clustered_and_namesakes_and_relatives_are_not() {
    let sandbox = Sandbox::new();
    sandbox.write("a.csv", CUSTOMERS);
    let table = sandbox.run("dedupe a.csv --report r.html").out;
    assert!(table.starts_with("id\tcluster\tconfidence\tlabel\n"));
    assert!(rows(&table).map(|row| row[0]).eq(["C10", "C2", "C3", "C4", "C5", "C6", "C7", "C8"]));
    assert_eq!(clusters(&table), ["C10 C2", "C6 C7"]);
    assert!(sandbox.read("r.html").contains("8 records stand for 6 things"));
}

#[test]
fn a_list_of_names_is_clustered_by_spelling_and_not_by_likeness() {
    let sandbox = Sandbox::new();
    let names = "삼성전자 삼성전자(주) ㈜삼성전자 삼성전기 김민수 김민호 北京大学 北京大學 南京大学 Windows10 Windows11";
    sandbox.write("n.csv", format!("name\n{}\n", names.replace(' ', "\n")));
    assert_eq!(clusters(&sandbox.run("dedupe n.csv").out), ["1 2 3", "7 8"]);
}

/// Model-written. Each variant shares its brand, price and description with the last.
const CATALOGUE: &str = "id,title,brand,price,description
a1,Nimbus Trail Maps 6 East Region,Nimbus,49.95,Printable trail maps with contour lines for every park
a2,Nimbus Trail Maps 6 West Region,Nimbus,49.95,Printable trail maps with contour lines for every park
a3,Nimbus Trail Maps 6 West Regoin,Nimbus,49.95,Printable trail maps with contour lines for every park
b1,누리폰 15 256GB 블랙,누리,890000,하루 종일 가는 배터리와 밝은 화면을 갖춘 스마트폰
b2,누리폰 15 256GB 화이트,누리,890000,하루 종일 가는 배터리와 밝은 화면을 갖춘 스마트폰
b3,누리폰 15 512GB 화이트,누리,890000,하루 종일 가는 배터리와 밝은 화면을 갖춘 스마트폰
c1,星云空气净化器白色,星云,1299,适合大客厅的静音净化器
c2,星云空气净化器黑色,星云,1299,适合大客厅的静音净化器
d1,Orbit 2-Line Integrated Phone System - White Finish - KXTS328W,,79,Caller ID and a speakerphone
d2,Orbit KX-TS328W Corded Telephone,Orbit,64.10,
e1,Halden Desk Lamp,Halden,25,A lamp with a jointed arm
";

#[test]
fn a_products_variants_stay_apart_and_two_shops_titles_of_one_model_do_not() {
    let sandbox = Sandbox::new();
    sandbox.write("c.csv", CATALOGUE);
    assert_eq!(clusters(&sandbox.run("dedupe c.csv").out), ["a2 a3", "d1 d2"]);
}

#[test]
fn a_title_that_recurs_each_year_is_not_one_thing() {
    let sandbox = Sandbox::new();
    let notes = [("a", 1997), ("b", 1998), ("c", 1998), ("d", 1999)]
        .map(|(id, year)| format!("{id},Editor's Notes,Mira Lindqvist,Harbour Review,{year}\n"));
    let other = "e,Tides of the North Sea,Jon Achebe,Coastal Studies,1991\n";
    sandbox.write("p.csv", format!("id,title,author,journal,year\n{}{other}", notes.concat()));
    assert_eq!(clusters(&sandbox.run("dedupe p.csv").out), ["b c"]);
}

#[test]
fn seeds_join_and_part_records_and_may_not_contradict_each_other() {
    let sandbox = Sandbox::new();
    sandbox.write("a.csv", CUSTOMERS);
    sandbox.write("s.csv", "left,right,verdict\nC2,C10,different\nC3,C8,same\nC8,C4,same\n");
    assert_eq!(clusters(&sandbox.run("dedupe a.csv --seeds s.csv").out), ["C3 C4 C8", "C6 C7"]);
    sandbox.write("t.csv", "left,right,verdict\nC3,C4,different\n");
    assert!(
        sandbox.fail("dedupe a.csv --seeds s.csv --seeds t.csv", 1).contains("make them one thing")
    );
}

#[test]
fn a_record_that_resembles_two_people_does_not_chain_them() {
    let sandbox = Sandbox::new();
    let people = [
        ["1961-03-14", "010-5550-2742", "mira@example.org"],
        ["1998-11-27", "010-4440-3968", "lee98@example.com"],
    ];
    let mut table = String::from(
        "id,name,born,phone,email,city\nx,Mira Lindqvist,,010-5550-2742,lee98@example.com,\n",
    );
    for (person, [born, phone, email]) in ["a", "b"].into_iter().zip(people) {
        table += &format!("{person}1,Mira Lindqvist,{born},{phone},{email},{person}\n");
        table += &format!("{person}2,Mira Lindqvist,{born},{phone},{email},\n");
        table += &format!("{person}3,Mira Lindquist,{born},{phone},{email},{person}\n");
    }
    sandbox.write("p.csv", table);
    let found = clusters(&sandbox.run("dedupe p.csv").out);
    let mut without_x = Vec::from_iter(found.iter().map(|it| it.trim_start_matches("x ")));
    without_x.sort();
    assert_eq!(without_x, ["a1 a2 a3", "b1 b2 b3"]);
}

#[test]
fn ten_thousand_copies_are_one_cluster_and_one_merged_row_but_too_many_pairs() {
    let sandbox = Sandbox::new();
    let copies = String::from_iter((0..10_000).map(|at| format!("k{at},가온전자,부산\n")));
    sandbox.write("c.csv", format!("id,name,city\n{copies}z,누리상사,서울\n"));
    assert!(sandbox.run("dedupe c.csv").notes.contains("10,001 records stand for 2 things"));
    sandbox.run("merge c.csv c.csv --out m.csv");
    assert_eq!(sandbox.read("m.csv").lines().count(), 3);
    assert!(sandbox.fail("align c.csv c.csv", 1).contains("use `ieum merge`"));
}

#[test]
fn align_matches_duplicates_together_unless_it_is_one_to_one() {
    let sandbox = Sandbox::new();
    sandbox.write("l.csv", "id,name\nA1,三星电子\nA2,三星电子\nA3,北京大学\nA4,金大中\n");
    sandbox.write("r.csv", "id,name\nB1,삼성전자\nB2,삼성전자\nB3,북경대학\nB4,김대중\n");
    let all = ["A1-B1", "A1-B2", "A2-B1", "A2-B2", "A3-B3", "A4-B4"];
    sandbox.run("align l.csv r.csv --out m.tsv");
    assert_eq!(pairs(&sandbox.read("m.tsv")), all);
    assert_eq!(pairs(&sandbox.run("align l.csv r.csv --one-to-one").out), all[4..]);
    assert_eq!(pairs(&sandbox.run("align l.csv r.csv --seeds m.tsv").out), all);

    sandbox
        .write("a.csv", CUSTOMERS.replace("서울시 강남구 테헤란로 12", "제주 서귀포시 중앙로 5"));
    sandbox.write("b.csv", MEMBERS);
    assert_eq!(
        pairs(&sandbox.run("align a.csv b.csv").out),
        ["C10-1", "C2-1", "C4-2", "C8-4", "C8-5"]
    );
}

#[test]
fn clusters_are_judged_by_pairs_and_by_records() {
    let sandbox = Sandbox::new();
    sandbox.write("found.csv", "id,cluster\na,a\nb,a\nc,a\nd,d\ne,\n");
    sandbox.write("gold.csv", "id,cluster\na,1\nb,1\nc,2\nd,2\ne,\n");
    let figures = sandbox.json("eval clusters found.csv gold.csv --json");
    assert_eq!([&figures["pairwise"]["f1"], &figures["b_cubed"]["recall"]], [0.4, 0.8]);
    sandbox.write("gold.csv", "id,cluster\na,1\nq,1\n");
    assert!(
        sandbox
            .fail("eval clusters found.csv gold.csv", 1)
            .contains("lacks `q`, which is on line 3")
    );
}
