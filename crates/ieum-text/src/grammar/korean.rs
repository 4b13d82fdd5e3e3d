//! Korean: words have spaces between them, and particles at their ends.

use std::ops::Range;
use std::sync::LazyLock;

use super::lexicon::{Calling, Endings, Standing};
use super::{Grammar, Lexicon, splits_foreign_word, up_to, word_start};
use crate::korean::{Tail, stem, tail};
use crate::{Kind, Script, is_joiner};

/// No run of particles is longer.
const LONGEST_TAIL: usize = 12;

#[derive(Debug)]
pub(super) struct Korean;

impl Grammar for Korean {
    fn script(&self) -> Script {
        Script::Hangul
    }

    fn lexicon(&self) -> &'static Lexicon {
        &LEXICON
    }

    /// A number keeps its counter, as in 1959년에.
    fn next_word(&self, text: &[char], from: usize) -> Option<(Range<usize>, usize)> {
        let (start, script) = word_start(text, from)?;
        let end = script.run_end(text, start);
        let end = if script == Script::Digit { Script::Hangul.run_end(text, end) } else { end };
        Some((start..end, end))
    }

    fn stem<'a>(&self, word: &'a [char]) -> &'a [char] {
        stem(word)
    }

    fn can_start(&self, text: &[char], at: usize) -> bool {
        match (Script::at(text, at.wrapping_sub(1)), Script::of(text[at])) {
            _ if is_joiner(text[at]) => false,
            (Script::Space, _) => true,
            (Script::Digit, _) | (Script::Letter, Script::Digit) => false,
            (before, here) if before == here && here != Script::Symbol => false,
            // The 은 of "《토지》은" or "KBS는" belongs to what stands before it.
            (_, Script::Hangul) => {
                matches!(text[at - 1], '(' | '《' | '〈' | '「' | '‘' | '“' | ',' | '·')
                    || self.tail_after(text, at) != Some(Tail::Particle)
                    || at > 1 && Script::of(text[at - 2]) == Script::Space
            }
            _ => true,
        }
    }

    fn tail_after(&self, text: &[char], end: usize) -> Option<Tail> {
        let last = *text.get(end.checked_sub(1)?)?;
        match Script::at(text, end) {
            _ if splits_foreign_word(text, end) => None,
            Script::Hangul => {
                let near = &text[..text.len().min(end + LONGEST_TAIL)];
                Some(tail(last, &text[end..Script::Hangul.run_end(near, end)]))
            }
            next if Script::of(last).is_word() && next.is_word() => Some(Tail::Other),
            _ => Some(Tail::None),
        }
    }

    fn definition_end(&self, text: &[char]) -> Option<usize> {
        text.windows(2).position(|pair| pair == ['다', '.']).map(|at| at + 1)
    }

    fn before_copula<'a>(&self, definition: &'a [char]) -> &'a [char] {
        match definition {
            [rest @ .., '이', '었', '다'] | [rest @ .., '이' | '였', '다'] => rest,
            [rest @ .., '의', ' ', '하', '나', '다'] | [rest @ .., '다' | '.'] => rest,
            _ => definition,
        }
    }

    /// What comes before the topic's 은 or 는.
    fn opening<'a>(&self, description: &'a str) -> Option<&'a str> {
        let ends = |at: usize| {
            let (before, rest) = description.split_at(at);
            // 또는 and 혹은 end as the particle does, and bring one more name.
            (rest.starts_with("은 ") || rest.starts_with("는 "))
                && !before.ends_with(" 또")
                && !before.ends_with(" 혹")
        };
        // Without a bracket, "…하는 회사" cannot be told from a name and its particle.
        up_to(description, ends).filter(|opening| opening.contains('('))
    }

    /// A씨, 김모 씨, 박 양.
    fn is_anonymised(&self, text: &[char], span: &Range<usize>) -> bool {
        let after = text[span.end..].iter().find(|&&character| character != ' ');
        match text[span.clone()] {
            [first, '모'] | [first, ' ', '모'] => LEXICON.is_surname(first),
            [_, '씨'] | ['a'..='z', '군' | '양'] => true,
            [_] => matches!(after, Some('씨' | '군' | '양' | '모' | '(')),
            _ => false,
        }
    }
}

static LEXICON: LazyLock<Lexicon> = LazyLock::new(|| Lexicon {
    endings: &[
        ("특별자치도", "도", 2),
        ("특별자치도", "", 2),
        ("특별자치시", "", 2),
        ("특별시", "", 2),
        ("특별시", "시", 2),
        ("광역시", "", 2),
        ("광역시", "시", 2),
        ("대학교", "대", 2),
        ("고등학교", "고", 2),
        ("나라", "", 1),
        ("시", "", 2),
        ("군", "", 2),
        ("구", "", 2),
        ("도", "", 2),
        ("주", "", 2),
        ("현", "", 2),
        ("섬", "", 2),
        ("역", "", 2),
        ("족", "", 2),
    ],
    formal_starts: &[
        ("한국", "대한민국"),
        ("우리나라", "대한민국"),
        ("북한", "조선민주주의인민공화국"),
        ("북한", "조선"),
        ("중국", "중화인민공화국"),
        ("대만", "중화민국"),
        ("호주", "오스트레일리아"),
        ("미", "미국"),
        ("미국", "미합중국"),
        ("충남", "충청남도"),
        ("충북", "충청북도"),
        ("전남", "전라남도"),
        ("전북", "전라북도"),
        ("경남", "경상남도"),
        ("경북", "경상북도"),
        ("", "대한"),
        ("", "한국"),
        ("", "fc"),
    ],
    dropped_ends: [
        "지방 도 시 주 동 읍 면 산 산맥 섬 제도 열도 대학교 경기장",
        "그룹 전자 자동차 항공 보험 은행 신문 일보 통신 통신사 방송 엔터테인먼트 대학교 fc 축구단 야구단 \
         축구국가대표팀 야구국가대표팀",
    ],
    added_ends: "지역 지방 일대 시 주 섬 경기장 통신 신문 그룹 축구단 야구단 선수단",
    station: '역',
    surnames: "김이박최정강조윤장임한오서신권황안송류전홍고문양손배백허유남심노하곽성차주우구민나진",
    occupations: Endings::new([
        (
            Calling::Public,
            "가수 선수 배우 성우 작가 화가 곡가 동가 업가 술가 설가 론가 학자 시인 치인 업인 송인 감독 의원 통령 인물 투수 \
             타자 격수 비수 래퍼",
        ),
        (
            Calling::Ordinary,
            "교수 축가 기자 업자 술자 조인 군인 의사 호사 교사 검사 판사 리사 무원 구원",
        ),
    ]),
    kinds: Endings::new([
        (
            Kind::Person,
            "사람 왕 황제 군주 문신 무신 무장 장군 승려 치가 악가 창업자 창시자 지도자 프로듀서 라이터 아나운서 모델 \
             멤버 주인공 캐릭터 아들 _딸 교황 총리 장관 회장 대표 관료 외교관 코치 개그맨 희극인 유튜버 게이머 \
             스트라이커 미드필더 골키퍼",
        ),
        (
            Kind::Place,
            "도시 수도 나라 국가 공화국 왕국 제국 지역 지방 구역 지구 마을 자치체 지자체 자치구 자치도 소재지 중심지 \
             특별시 광역시 지급시 시할구 법정동 행정동 코무네 코뮌 주도 철도역 기차역 전철역 지하철역 환승역 공항 항구 \
             어항 도로 국도 거리 교차로 터널 터미널 다리 대교 _섬 반도 대륙 바다 호수 하천 _강 _산 산맥 화산 공원 광장 \
             건물 건축물 마천루 빌딩 경기장 야구장 궁궐 궁전 산성 사찰 성당 박물관 미술관 도서관 극장 호텔 유적 단지 \
             식당 분식집 가게 카페 내륙국 주권국 군주국 직할시 자치시 행정구 부성급시 시정촌 정차역 나들목 테마파크",
        ),
        (
            Kind::Organisation,
            "기업 회사 업체 그룹 법인 기관 기구 단체 조직 정당 협회 연맹 연합 재단 학회 조합 위원회 의회 국회 정부 \
             법원 검찰청 경찰서 소방서 부처 대사관 학교 대학 연구소 연구원 병원 은행 공사 공단 방송사 방송국 신문 \
             신문사 일간지 통신사 언론사 출판사 기획사 제작사 개발사 항공사 계열사 제조사 채널 클럽 구단 선수단 팀 \
             밴드 듀오 악단 부대 군대 사령부 해병대 교단 레이블 교육청 지원청 도청 시청 군청 구청 체인점",
        ),
        (
            Kind::Work,
            "영화 드라마 연속극 시트콤 프로그램 애니메이션 만화 웹툰 소설 희곡 _책 저서 시집 수필 작품 그림 초상화 \
             음반 앨범 싱글 노래 _곡 수록곡 주제곡 교향곡 뮤지컬 오페라 연극 게임 시리즈 에피소드 노벨",
        ),
    ]),
    standings: Endings::new([
        (
            Standing::Private,
            "선생님 담임 이웃 옆집 윗집 아랫집 _우리_반 주민 주부 학생 회사원 신입사원 직원 점원 손님 고객 \
             승객 환자 강아지 고양이 분식집 고깃집 술집 빵집 맛집 식당 카페 가게 미용실",
        ),
        (
            Standing::Lay,
            "_사원 _주임 _대리 _과장 _차장 _팀장 _계장 _매니저 _인턴 _주무관 _간호사 _고객 _회원 _학생 _어린이 _환자 \
             주임님 대리님 과장님 차장님 팀장님 매니저님 고객님 회원님 담당자 신청자 작성자 예약자 수취인 보호자 \
             수신자 발신자 주문자 예금주 받는_사람 보낸_사람 보내는_사람 \
             영업팀 구매팀 인사팀 총무팀 개발팀 기획팀 재무팀 회계팀 홍보팀 마케팅팀 지원팀 관리팀 운영팀 품질팀 생산팀 \
             영업부 총무부 인사부 관리부 _제_동생 _내_동생 _제_친구 _내_친구 _우리_딸 _우리_아들",
        ),
        (
            Standing::Relation,
            "친구 동생 _형 _누나 _언니 _오빠 _딸 _아들 _남편 _아내 _조카 _사촌 삼촌 _이모 _고모 _손자 _손녀 _엄마 _아빠 \
             _동료 _후배 _선배 _동기 동창 _짝꿍 룸메이트",
        ),
    ]),
    teams: Endings::new([((), "대표팀 구단 _클럽 _팀 축구팀 야구팀 농구팀 배구팀")]),
    sport: Endings::new([(
        (),
        "_경기 리그 시즌 선수 우승 연승 연패 완승 완패 무승부 역전승 승점 득점 실점 _골 결승골 동점골 선제골 전반전 후반전 \
         차전 결승 결승전 평가전 예선 출전 이적 입단 월드컵 축구 야구 농구 배구 투수 타자 홈런 안타 이닝 등판 마운드 \
         공격수 수비수 미드필더 골키퍼 슈팅",
    )]),
    homeland: "대한민국",
    utterances: Endings::new([((), "습니다 합니다 입니다 하세요 주세요 해요 어요 아요")]),
    alias_words: "또는,혹은,약칭 ,본명 ,줄여서 ,통칭 ",
    gloss_words: "현 ,현재 ,현재의 ,지금의 ,구 ,옛 ,약칭 ,이하 ",
    naming_words: "약칭은 ,줄여서 ,본명은 ,본명인 ,별칭은 ,애칭은 ,옛 이름은 ,일명 , 호는 ",
    units: "시군구주도현읍면동리촌정향진역성항",
    linking_copulas: "로 으로 로서 으로서 이며 이자 이고",
    everyday: "날씨 바람 사람 시간 영화 음식 학교 가족 사랑 음악 나무 바다 하늘 자동차 역사 경제 전쟁 언어 도시 여름",
    date_units: ['년', '월', '일'],
    before_the_era: &['기', '원', '전', ' '],
    cases: ["은는", "이가", "의"],
    conjunctions: ["와과나", "와과및"],
});
