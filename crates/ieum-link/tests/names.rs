//! Every name of a text is reported, and a user's own terms, but no everyday word.

#![allow(clippy::unwrap_used, reason = "a failed step should fail the test")]

mod common;

use candle_core::Device;
use common::{entity, knowledge_base, linked, train};
use ieum_eval::links::{Label, Mention};
use ieum_link::{Example, Linker, Settings};
use ieum_store::kb::Entity;
use proptest::prelude::*;

fn linker(entities: &[(&str, &str)]) -> Linker {
    let entities = entities.iter().map(|&(id, description)| entity(id, description));
    train(&knowledge_base(entities.collect(), &[]), &[], Settings::default())
        .load(&Device::Cpu)
        .unwrap()
}

/// Enough everyday words that a list of entities passes for an encyclopaedia.
fn encyclopaedia() -> Vec<(&'static str, &'static str)> {
    let words = "날씨 바람 사람 시간 영화 음식 학교 가족 사랑 음악 나무 바다 하늘".split(' ');
    words.map(|word| (word, "흔히 쓰는 말이다.")).collect()
}

fn kinds(linker: &Linker, text: &str) -> Vec<String> {
    linker.link(text).unwrap().into_iter().map(|link| link.kind).collect()
}

/// The answer for the first place at which `text` has `name`.
fn answer(linker: &Linker, text: &str, name: &str) -> String {
    let start = text[..text.find(name).unwrap()].chars().count();
    let span = start..start + name.chars().count();
    let entity = linker.link_spans(text, &[span]).unwrap()[0].entity();
    entity.map_or("NIL", |entity| linker.knowledge_base().entity(entity).id).into()
}

#[test]
fn an_unknown_name_is_nil_with_its_type_and_a_users_product_is_other() {
    let linker =
        linker(&[("가온패드", "얇은 태블릿 컴퓨터이다."), ("바람", "날개가 없는 선풍기이다.")]);
    let text = "박지훈 씨는 바람이 부는 날 부산에 가서 새로 나온 가온패드를 샀다.";
    assert_eq!(linked(&linker, text), ["박지훈=NIL", "부산=NIL", "가온패드=가온패드"]);
    assert_eq!(kinds(&linker, text), ["person", "place", "other"]);
}

#[test]
fn an_encyclopaedias_everyday_words_are_no_mentions() {
    let words = "날씨 바람 사람 시간 영화 음식 학교 가족 사랑 음악 나무 바다 하늘 기자회견 금요일"
        .split(' ');
    let mut entities = Vec::from_iter(words.map(|word| (word, "흔히 쓰는 말이다.")));
    entities.push(("장면", "장면(1899년 ~ 1966년)은 국무총리를 지낸 정치인이다."));
    assert_eq!(
        linked(
            &linker(&entities),
            "금요일 기자회견 때는 날씨가 맑았고 영화의 마지막 장면이 좋았다."
        ),
        [""; 0]
    );
}

#[test]
fn a_given_word_that_only_spells_a_famous_name_is_nil() {
    let mut entities = encyclopaedia();
    entities.push(("인도", "인도는 남아시아에 있는 국가이다."));
    entities.push(("장면", "장면(1899년 ~ 1966년)은 국무총리를 지낸 정치인이다."));
    let linker = linker(&entities);
    for (text, name, expected) in [
        ("횡단보도 옆 인도를 걸었다.", "인도", "NIL"),
        ("범인을 경찰에 인도했다.", "인도", "NIL"),
        ("마지막 장면이 좋았다.", "장면", "NIL"),
        ("그는 지난해 인도를 여행했다.", "인도", "인도"),
        ("인도", "인도", "인도"),
        ("국무총리 장면이 물러났다.", "장면", "장면"),
    ] {
        assert_eq!(answer(&linker, text, name), expected, "{text}");
    }
}

#[test]
fn a_found_word_that_only_spells_a_famous_name_is_no_sure_link() {
    let mut entities = encyclopaedia();
    entities.push(("인도", "인도는 남아시아에 있는 국가이다."));
    entities.push(("인도 (법률)", "인도는 물건을 넘겨주는 것이다."));
    let linker = linker(&entities);
    let confidence = |text| {
        let links = linker.link(text).unwrap().into_iter();
        links.filter(|it| it.entity().is_some()).map(|it| it.confidence()).fold(0.0, f32::max)
    };
    assert!(confidence("차가 인도와 차도 사이에 섰다.") < 0.7);
    assert!(confidence("남아시아 국가인 인도와 파키스탄이 국경에서 충돌했다.") > 0.8);
}

#[test]
fn a_title_alone_does_not_make_a_short_name_sure() {
    let mut entities = encyclopaedia();
    entities.push(("부산광역시", "부산광역시는 대한민국의 항구 도시이다."));
    let linker = linker(&entities);
    let surest = |text| {
        linker.link(text).unwrap().iter().map(|it| it.mention_probability).fold(0.0, f32::max)
    };
    assert!(surest("이사 준비로 아침부터 부산을 떨었다.") < 0.6);
    assert!(surest("선거가 다가오면서 후보들의 움직임도 부산해지고 있다.") < 0.9);
    assert!(surest("어제 부산을 떠나 집으로 왔다.") > 0.9);
}

#[test]
fn a_city_is_found_though_its_name_is_mostly_a_plain_word() {
    let mut entities = encyclopaedia();
    entities
        .extend([("구미", "음식을 먹고 싶은 마음이다."), ("구미시", "경상북도에 있는 시이다.")]);
    let found = linked(&linker(&entities), "한전은 진주와 구미에 변전소를 짓는다고 보고했다.");
    assert!(found.iter().any(|it| it.starts_with("구미=")), "{found:?}");
}

#[test]
fn an_address_is_linked_to_its_last_place() {
    let mut entities = encyclopaedia();
    entities.extend([
        ("미국", "미국은 북아메리카의 국가이다."),
        ("뉴욕", "뉴욕은 미합중국의 도시이다."),
        ("뉴욕주", "뉴욕주는 미국의 지방이다."),
        ("미국 동부", "미국 동부는 대서양에 닿은 지역이다."),
        ("미국 뉴욕 사건", "미국 뉴욕 사건은 지어낸 일이다."),
        ("공원", "공원은 누구나 쉬는 지역이다."),
        ("경기도", "경기도는 대한민국의 지방이다."),
        ("수원시", "수원시는 경기도의 도시이다."),
        ("충남 아산 FC", "충남 아산 FC는 아산시의 축구단이다."),
        ("아산시", "아산시는 충청남도의 도시이다."),
        ("캐나다", "캐나다는 북아메리카의 국가이다."),
        ("런던", "런던은 영국의 수도이다."),
        ("런던 (온타리오주)", "런던은 캐나다의 도시이다."),
        ("경기도 가온병원", "경기도 가온병원은 수원시에 있는 병원이다."),
        ("가온병원역", "가온병원역은 경기도 수원시에 있는 전철역이다."),
    ]);
    let linker = linker(&entities);
    for (address, expected) in [
        ("미국 뉴욕", "뉴욕"),
        ("미국 동부", "미국 동부"),
        ("경기도 수원", "수원시"),
        ("충남 아산", "아산시"),
        ("경기도 수원시 가온동", "NIL"),
        ("미국 뉴욕 사건", "미국 뉴욕 사건"),
        ("아산 공원", "NIL"),
        ("캐나다 런던", "런던 (온타리오주)"),
        ("수원시 가온병원", "경기도 가온병원"),
    ] {
        let text = format!("어제 {address}에서 회의가 열렸다.");
        let span = 3..3 + address.chars().count();
        let link = &linker.link_typed_spans(&text, &[(span.clone(), Some("place"))]).unwrap()[0];
        let entity = link.entity().map_or("NIL", |it| linker.knowledge_base().entity(it).id);
        assert_eq!((entity, &link.span), (expected, &span), "{text}");
    }
}

#[test]
fn a_greeting_is_a_title_only_in_quotation_marks() {
    let mut entities = encyclopaedia();
    entities.push(("고맙습니다", "고맙습니다는 2007년에 방영된 드라마이다."));
    let linker = linker(&entities);
    assert_eq!(linked(&linker, "자료 잘 받았어요. 고맙습니다."), [""; 0]);
    assert_eq!(linked(&linker, "드라마 '고맙습니다'를 다시 봤다."), ["고맙습니다=고맙습니다"]);
}

#[test]
fn a_name_that_another_description_glosses_is_linked() {
    let linker = linker(&[
        ("가온방송", "가온방송은 대한민국의 방송사이다."),
        ("새벽의 노래", "새벽의 노래는 가온방송(GBS)이 방영한 드라마이다."),
    ]);
    assert_eq!(answer(&linker, "방송사 GBS가 새 드라마를 내놓았다.", "GBS"), "가온방송");
}

#[test]
fn a_city_is_a_place_and_a_poem_is_not() {
    let linker = linker(&[
        ("진주시", "경상남도에 있는 시이다."),
        ("구미시", "경상북도의 시로, 공장이 많은 곳이다."),
        ("진달래꽃", "김소월의 시이다."),
    ]);
    let kind = |id| linker.kind_of(linker.knowledge_base().find(id).unwrap()).unwrap();
    assert_eq!(["진주시", "구미시", "진달래꽃"].map(kind), [Some("place"), Some("place"), None]);
}

#[test]
fn a_listed_name_is_found_whatever_is_stuck_to_it() {
    let linker = linker(&[("경복궁", "")]);
    for text in [
        "경복궁이야말로 상징이다.",
        "경복궁ㅋㅋㅋ 좋다",
        "경복궁에갔다",
        "어제경복궁에갔다",
        "경복궁야간개장 예매했다",
    ] {
        assert!(linked(&linker, text).contains(&"경복궁=경복궁".into()), "{text}");
    }
}

#[test]
fn a_private_person_or_a_shop_is_not_the_famous_namesake() {
    let linker = linker(&[
        ("손흥민", "손흥민(1992년 ~ )은 대한민국의 축구 선수이다."),
        ("박지성", "박지성(1981년 ~ )은 대한민국의 축구 선수이다."),
        ("모나리자", "모나리자는 레오나르도 다빈치가 그린 초상화이다."),
        ("A", "A는 로마자의 첫 글자이다."),
        ("가온전자", "가온전자는 대한민국의 기업이다."),
        ("한도윤", "해외 거래처를 맡는다."),
        ("C", "C는 프로그래밍 언어이다."),
    ]);
    for (text, name, expected) in [
        ("축구 선수 손흥민이 골을 넣었다.", "손흥민", "손흥민"),
        ("우리 반 담임 선생님 손흥민은 수학을 가르친다.", "손흥민", "NIL"),
        ("제 동생 손흥민이 왔어요.", "손흥민", "NIL"),
        ("어제 친구 손흥민이랑 밥을 먹었다.", "손흥민", "NIL"),
        ("담당자: 손흥민", "손흥민", "NIL"),
        ("박지성은 후배 손흥민을 칭찬했다.", "손흥민", "손흥민"),
        ("영업팀 손흥민입니다.", "손흥민", "NIL"),
        ("손흥민 대리가 견적서를 보냈습니다.", "손흥민", "NIL"),
        ("담당은 손흥민 과장입니다.", "손흥민", "NIL"),
        ("영업팀 한도윤 대리가 견적서를 보냈습니다.", "한도윤", "한도윤"),
        ("가온전자 사원이 상을 받았다.", "가온전자", "가온전자"),
        ("동네 분식집 모나리자에서 떡볶이를 먹었다.", "모나리자", "NIL"),
        ("경찰은 A씨를 조사했다.", "A", "NIL"),
        ("C#으로 프로그램을 짰다.", "C#", "NIL"),
        ("C++로 프로그램을 짰다.", "C++", "NIL"),
    ] {
        assert_eq!(answer(&linker, text, name), expected, "{text}");
    }
}

#[test]
fn a_list_of_private_people_and_shops_keeps_its_links() {
    let linker = linker(&[
        ("한도윤", "해외 거래처를 맡는다."),
        ("박서진", "교사"),
        ("최유나", ""),
        ("모나리자", "3호점"),
    ]);
    for (text, name) in [
        ("직원 한도윤이 출근했다.", "한도윤"),
        ("고객 박서진이 전화를 했다.", "박서진"),
        ("환자 최유나는 퇴원했다.", "최유나"),
        ("동료 한도윤에게 물었다.", "한도윤"),
        ("카페 모나리자에서 만났다.", "모나리자"),
    ] {
        assert_eq!(answer(&linker, text, name), name, "{text}");
    }
}

#[test]
fn a_foreign_name_is_linked_under_another_spelling() {
    let linker = linker(&[
        ("제이슨 스테이섬", "제이슨 스테이섬(1967년 ~ )은 영국의 배우이다."),
        ("숀 코너리", "숀 코너리(1930년 ~ 2020년)는 스코틀랜드의 배우이다."),
    ]);
    assert_eq!(answer(&linker, "배우 숀 코넬리의 연기가 좋았다.", "숀 코넬리"), "숀 코너리");
    assert_eq!(answer(&linker, "배우 제이슨 스타뎀이 나온다.", "제이슨 스타뎀"), "제이슨 스테이섬");
}

#[test]
fn a_country_is_its_team_in_sport_and_not_in_politics() {
    let mut entities = encyclopaedia();
    entities.extend([
        ("독일", "독일은 유럽의 국가이다."),
        ("독일 축구 국가대표팀", "독일을 대표하는 축구 국가대표팀이다."),
    ]);
    let linker = linker(&entities);
    let sport = "독일은 월드컵 결승에서 공격수의 결승골로 우승했다.";
    assert_eq!(answer(&linker, sport, "독일"), "독일 축구 국가대표팀");
    let politics =
        "선거 패배 뒤 역전 승리를 노리는 여당은 인재 영입을 위해 독일에 사절단을 보냈다.";
    assert_eq!(answer(&linker, politics, "독일"), "독일");
}

#[test]
fn a_native_name_that_sounds_like_another_is_nil() {
    let korean = linker(&[("남궁민수", "개발팀"), ("김민수", "영업팀")]);
    assert_eq!(answer(&korean, "남궁만수 씨가 전화했다.", "남궁만수"), "NIL");
    assert_eq!(answer(&korean, "김만수 씨가 전화했다.", "김만수"), "NIL");
    let chinese = linker(&[("恒大地产", "恒大地产是中国的房地产公司。")]);
    assert_eq!(answer(&chinese, "横达地产昨天发布了年报。", "横达地产"), "NIL");
}

#[test]
fn a_name_is_linked_to_its_formal_title() {
    let linker = linker(&[
        ("가온 자동차", "가온 자동차는 자동차를 만드는 회사이다."),
        ("대한민국 정부", "대한민국 정부는 행정을 맡은 기관이다."),
        ("의정부시", "의정부시는 경기도의 도시이다."),
    ]);
    for (name, kind, expected) in [
        ("가온", "organisation", "가온 자동차"),
        ("한국 정부", "organisation", "대한민국 정부"),
        ("의정부", "place", "의정부시"),
    ] {
        let span = (0..name.chars().count(), Some(kind));
        let link =
            &linker.link_typed_spans(&format!("{name}에서 발표가 나왔다."), &[span]).unwrap()[0];
        assert_eq!(link.entity().map(|it| linker.knowledge_base().entity(it).id), Some(expected));
    }
}

#[test]
fn short_forms_and_surnames_are_candidates() {
    let linker = linker(&[
        ("대한민국 국가정보원", "정보를 다루는 국가 기관이다."),
        ("버락 오바마", "미국의 정치인이다."),
    ]);
    let spans = [(0..3, Some("organisation")), (5..8, Some("person"))];
    let links =
        linker.link_typed_spans("국정원은 오바마 대통령에게 정보를 알렸다.", &spans).unwrap();
    let best = links.iter().map(|link| linker.knowledge_base().entity(link.candidates[0].0).id);
    assert!(best.eq(["대한민국 국가정보원", "버락 오바마"]));
}

#[test]
fn chinese_entities_make_a_chinese_linker() {
    let linker = linker(&[
        ("华为", "华为是中国的通信设备公司。"),
        ("任正非", "任正非是华为的创始人。"),
        ("深圳市", "深圳是广东省的城市。"),
        ("北京大学", "北京大学是位于北京的大学。"),
        ("北京市", "北京是中国的首都。"),
        ("李娜 (网球)", "李娜是获得法网冠军的网球运动员。"),
        ("李娜 (歌手)", "李娜是演唱青藏高原的歌手。"),
    ]);
    assert_eq!(
        linked(&linker, "華為創始人任正非昨天从深圳来到北京大学。"),
        ["華為=华为", "任正非=任正非", "深圳=深圳市", "北京大学=北京大学"]
    );
    assert_eq!(answer(&linker, "网球冠军李娜退役了。", "李娜"), "李娜 (网球)");
    assert_eq!(answer(&linker, "歌手李娜演唱了新歌。", "李娜"), "李娜 (歌手)");
}

#[test]
fn a_stated_type_is_kept() {
    let typed = Entity { kind: "drug".into(), ..entity("타이레놀", "") };
    let linker = train(&knowledge_base(vec![typed], &[]), &[], Settings::default())
        .load(&Device::Cpu)
        .unwrap();
    assert_eq!(kinds(&linker, "두통이 심해서 타이레놀을 먹었다."), ["drug"]);
    assert_eq!(
        linker.link_typed_spans("타이레놀", &[(0..4, Some("Brand"))]).unwrap()[0].kind,
        "Brand"
    );
}

#[test]
fn typed_mentions_teach_the_finder_a_users_own_type() {
    let example = |drug: String| {
        let span = 4..4 + drug.chars().count();
        let mention =
            Mention { span, label: Label::Nil, kind: Some("drug".into()), candidates: None };
        Example {
            text: format!("식후에 {drug} 두 알을 먹었다."),
            complete: true,
            mentions: vec![mention],
        }
    };
    let corpus =
        "게보 아스 펜잘 이부 탁센 베아 훼스 판콜".split(' ').map(|it| example(format!("{it}린")));
    let settings = Settings { epochs: 1, ..Settings::default() };
    let stored =
        train(&knowledge_base(vec![entity("서울", "")], &[]), &Vec::from_iter(corpus), settings);
    assert_eq!(
        kinds(&stored.load(&Device::Cpu).unwrap(), "식후에 모드린 두 알을 먹었다."),
        ["drug"]
    );
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(8))]

    #[test]
    fn padding_and_repeating_remove_no_mention(before in 0..60usize, after in 0..60usize, times in 1..4usize) {
        const TEXT: &str = "손흥민은 토트넘에서 뛰었고 김연아는 밴쿠버에서 우승했다. ";
        let linker = linker(&[("손흥민", "축구 선수이다."), ("토트넘", "축구 구단이다.")]);
        let padding = |times| "오늘은 날씨가 맑고 바람이 조금 불었다. ".repeat(times);
        let spans = |text: &str| Vec::from_iter(linker.link(text).unwrap().into_iter().map(|link| link.span));
        let (alone, padded) = (spans(TEXT), spans(&[padding(before), TEXT.repeat(times), padding(after)].concat()));
        prop_assert!(alone.len() >= 3);
        for offset in (0..times).map(|time| padding(before).chars().count() + time * TEXT.chars().count()) {
            prop_assert!(alone.iter().all(|span| padded.contains(&(span.start + offset..span.end + offset))));
        }
    }
}

#[test]
fn no_span_crosses_a_paragraph() {
    let linker = linker(&[("가온 전지", "")]);
    assert_eq!(linked(&linker, "가온 전지"), ["가온 전지=가온 전지"]);
    assert!(linked(&linker, "가온\n\n전지").iter().all(|found| !found.contains('\n')));
}
