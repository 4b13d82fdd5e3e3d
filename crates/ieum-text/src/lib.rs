//! Text as names are written. This crate knows no files, graphs or tensors.
//!
//! ```
//! assert_eq!(ieum_text::fold("韓國 ＫＢＳ"), "韩国 kbs");
//! assert_eq!(ieum_text::name_key("장뤼크・고다르"), "장뤼크고다르");
//! assert_eq!(ieum_text::without_legal_form(&ieum_text::fold("삼성전자㈜")), Some("삼성전자"));
//! assert!(ieum_text::readings('韩').eq(['한']));
//! ```

mod fold;
mod grammar;
mod kind;
pub mod korean;
mod language;
mod legal_form;
mod script;
mod sentences;
mod sino_korean;
mod sound;
mod unihan;
mod value;

pub use fold::{fold, is_hangul, is_joiner, is_significant, name_key, without_qualifier};
pub use grammar::{Calling, Grammar, Lexicon, Standing, splits_foreign_word};
pub use kind::Kind;
pub use language::Language;
pub use legal_form::without_legal_form;
pub use script::Script;
pub use sentences::{sentences, straight_quote};
pub use sino_korean::sino_korean;
pub use sound::{romanise, sound_class};
pub use unihan::{is_hanzi, readings, simplified};
pub use value::{DateOrder, Value, ValueKind, is_placeholder};
