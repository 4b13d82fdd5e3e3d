//! Chinese: no spaces and no inflection, so every two characters in a row count as a word.

use std::ops::Range;
use std::sync::LazyLock;

use super::lexicon::{Calling, Endings, Standing};
use super::{Grammar, Lexicon, splits_foreign_word, up_to, word_start};
use crate::korean::Tail;
use crate::{Kind, Script, is_joiner};

#[derive(Debug)]
pub(super) struct Chinese;

impl Grammar for Chinese {
    fn script(&self) -> Script {
        Script::Hanzi
    }

    fn lexicon(&self) -> &'static Lexicon {
        &LEXICON
    }

    /// Overlapping bigrams match texts on a subject with no dictionary to segment them.
    fn next_word(&self, text: &[char], from: usize) -> Option<(Range<usize>, usize)> {
        let (start, script) = word_start(text, from)?;
        let is_hanzi = |at| Script::at(text, at) == Script::Hanzi;
        if script == Script::Hanzi && is_hanzi(start + 1) {
            return Some((start..start + 2, start + if is_hanzi(start + 2) { 1 } else { 2 }));
        }
        let end = script.run_end(text, start);
        let has_unit = script == Script::Digit
            && text.get(end).is_some_and(|it| LEXICON.date_units.contains(it));
        let end = end + usize::from(has_unit);
        Some((start..end, end))
    }

    fn stem<'a>(&self, word: &'a [char]) -> &'a [char] {
        word
    }

    fn can_start(&self, text: &[char], at: usize) -> bool {
        !is_joiner(text[at]) && !splits_foreign_word(text, at)
    }

    fn tail_after(&self, text: &[char], end: usize) -> Option<Tail> {
        (!splits_foreign_word(text, end)).then_some(Tail::None)
    }

    fn definition_end(&self, text: &[char]) -> Option<usize> {
        text.iter().position(|&character| character == '。')
    }

    fn before_copula<'a>(&self, definition: &'a [char]) -> &'a [char] {
        definition.strip_suffix(&['之', '一']).unwrap_or(definition)
    }

    /// What comes before 是, if it has a bracket or a word such as 简称 to show that it lists names.
    fn opening<'a>(&self, description: &'a str) -> Option<&'a str> {
        let opening = up_to(description, |at| description[at..].starts_with('是'))?;
        let mut signs = LEXICON.alias_words.split(',').chain(["(", "（"]);
        signs.any(|sign| opening.contains(sign)).then_some(opening)
    }

    /// 张某, 李某某.
    fn is_anonymised(&self, text: &[char], span: &Range<usize>) -> bool {
        text[span.clone()].contains(&'某') || span.len() == 1 && text.get(span.end) == Some(&'某')
    }
}

/// In simplified characters, as normalised text has them.
static LEXICON: LazyLock<Lexicon> = LazyLock::new(|| Lexicon {
    endings: &[
        ("特别行政区", "", 2),
        ("自治区", "", 2),
        ("集团", "", 2),
        ("公司", "", 2),
        ("省", "", 2),
        ("市", "", 2),
        ("县", "", 2),
        ("区", "", 2),
        ("州", "", 2),
        ("岛", "", 2),
    ],
    formal_starts: &[
        ("中国", "中华人民共和国"),
        ("我国", "中华人民共和国"),
        ("韩国", "大韩民国"),
        ("", "中国"),
    ],
    dropped_ends: ["山 山脉 群岛", "集团 汽车 航空 银行 日报 大学 足球俱乐部 国家足球队"],
    added_ends: "地区 集团 队",
    station: '站',
    surnames: "王李张刘陈杨黄赵吴周徐孙马朱胡郭何高林罗郑梁谢宋唐许韩冯邓曹彭曾肖田董袁潘于蒋蔡余杜叶程苏魏吕丁任沈",
    occupations: Endings::new([
        (
            Calling::Public,
            "歌手 演员 导演 作家 诗人 画家 学家 学者 球员 动员 选手 教练 治家 业家 术家 总统 人物",
        ),
        (Calling::Ordinary, "教授 记者 律师 医生 教师"),
    ]),
    kinds: Endings::new([
        (Kind::Person, "人 皇帝 国王 将领 官员 主席 总理 部长 总裁 董事长 执行官 角色"),
        (
            Kind::Place,
            "市 首都 省会 国家 共和国 王国 省 县 州 镇 乡 村 地区 行政区 自治区 岛 山 山脉 河 河流 湖 湖泊 车站 机场 \
             港口 公园 广场 建筑 宫殿 寺庙 博物馆 餐厅",
        ),
        (
            Kind::Organisation,
            "公司 企业 集团 厂商 制造商 银行 大学 学院 学校 医院 研究所 机构 机关 组织 部门 政府 政党 协会 委员会 \
             电视台 通讯社 报社 俱乐部 队 乐团 组合",
        ),
        (Kind::Work, "电影 电视剧 节目 动画 漫画 小说 著作 作品 专辑 歌曲 单曲 游戏"),
    ]),
    standings: Endings::new([
        (
            Standing::Private,
            "老师 班主任 同学 邻居 居民 市民 村民 学生 员工 顾客 乘客 患者 小店 饭馆",
        ),
        (
            Standing::Lay,
            "业务员 销售员 快递员 实习生 专员 客服 前台 护士 联系人 收件人 寄件人 申请人 经办人 销售部 人事部 财务部",
        ),
        (
            Standing::Relation,
            "朋友 同事 室友 表哥 表姐 表弟 表妹 哥哥 姐姐 弟弟 妹妹 儿子 女儿 老公 老婆",
        ),
    ]),
    teams: Endings::new([((), "球队 国家队 代表队 俱乐部")]),
    sport: Endings::new([(
        (),
        "比赛 联赛 赛季 球员 冠军 战胜 击败 进球 比分 决赛 客场 主场 首发 转会 世界杯 足球 篮球",
    )]),
    homeland: "中华人民共和国",
    utterances: Endings::new([]),
    alias_words: "简称,簡稱,又称,又稱,又名,通称,通稱,原名,本名",
    gloss_words: "简称,簡稱,现为,現為,原名,今",
    naming_words: "简称,簡稱,又称,又稱,又名,原名,本名",
    units: "",
    linking_copulas: "",
    everyday: "天气 时间 电影 食物 学校 家庭 爱情 音乐 海洋 天空 汽车 历史 经济 战争 语言 城市 夏季 动物 植物 教育",
    date_units: ['年', '月', '日'],
    before_the_era: &['前'],
    cases: ["", "", "的"],
    conjunctions: ["和与及", "和与及"],
});
