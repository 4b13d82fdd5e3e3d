//! Web pages, each put together from the embedded assets as one file.

const STYLE: &str = include_str!("../assets/page.css");
const HELPERS: &str = include_str!("../assets/page.js");

/// Puts the shared style, and a script after the shared helpers, into a page.
pub fn assemble(html: &str, script: &str) -> String {
    html.replace("/*page.css*/", STYLE).replace("/*page.js*/", &[HELPERS, script].join("\n"))
}
