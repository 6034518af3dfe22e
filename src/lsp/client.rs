//! What the editor has said that it understands. Anything that it has not said has the protocol's default.

use serde_json::Value;

use super::protocol::symbol_kind;
use super::text::Encoding;
use crate::program::NameKind;

/// A client that lists no kinds of symbols or completions knows those up to this one.
const LAST_OLD_KIND: u8 = 18;

pub struct Client {
    capabilities: Value,
    pub encoding: Encoding,
}

impl Client {
    pub fn new(capabilities: Value) -> Self {
        let offered = capabilities["general"]["positionEncodings"].as_array().into_iter().flatten();
        let encoding = offered.filter_map(Value::as_str).find_map(Encoding::named).unwrap_or_default();
        Self { capabilities, encoding }
    }

    fn feature(&self, name: &str) -> &Value {
        &self.capabilities["textDocument"][name]
    }

    pub fn prefers_markdown(&self) -> bool {
        self.feature("hover")["contentFormat"][0] == "markdown"
    }

    pub fn shows_related_places(&self) -> bool {
        self.feature("publishDiagnostics")["relatedInformation"] == true
    }

    pub fn reads_versions(&self) -> bool {
        self.feature("publishDiagnostics")["versionSupport"] == true
    }

    pub fn nests_symbols(&self) -> bool {
        self.feature("documentSymbol")["hierarchicalDocumentSymbolSupport"] == true
    }

    pub fn prepares_renames(&self) -> bool {
        self.feature("rename")["prepareSupport"] == true
    }

    /// Otherwise an action could only be a command.
    pub fn takes_edits_as_actions(&self) -> bool {
        self.feature("codeAction")["codeActionLiteralSupport"].is_object()
    }

    pub fn has_preferred_actions(&self) -> bool {
        self.feature("codeAction")["isPreferredSupport"] == true
    }

    pub fn most_folds(&self) -> usize {
        self.feature("foldingRange")["rangeLimit"].as_u64().map_or(usize::MAX, |limit| limit as usize)
    }

    pub fn has_token_type(&self, name: &str) -> bool {
        lists(&self.feature("semanticTokens")["tokenTypes"], name).unwrap_or(true)
    }

    pub fn has_token_modifier(&self, name: &str) -> bool {
        lists(&self.feature("semanticTokens")["tokenModifiers"], name).unwrap_or(true)
    }

    pub fn has_completion_kind(&self, kind: u8) -> bool {
        has_kind(&self.feature("completion")["completionItemKind"], kind)
    }

    pub fn kind_in_document(&self, kind: NameKind) -> u8 {
        symbol_kind_among(&self.feature("documentSymbol")["symbolKind"], kind)
    }

    pub fn kind_in_workspace(&self, kind: NameKind) -> u8 {
        symbol_kind_among(&self.capabilities["workspace"]["symbol"]["symbolKind"], kind)
    }

    /// Whether it can be told to ask for a feature's answers again.
    pub fn can_refresh(&self, feature: &str) -> bool {
        self.capabilities["workspace"][feature]["refreshSupport"] == true
    }
}

/// Nothing if there is no list.
fn lists(list: &Value, item: impl Into<Value>) -> Option<bool> {
    Some(list.as_array()?.contains(&item.into()))
}

fn has_kind(kinds: &Value, kind: u8) -> bool {
    lists(&kinds["valueSet"], kind).unwrap_or(kind <= LAST_OLD_KIND)
}

fn symbol_kind_among(kinds: &Value, kind: NameKind) -> u8 {
    match kind {
        NameKind::Constant => symbol_kind::CONSTANT,
        NameKind::Macro if has_kind(kinds, symbol_kind::OPERATOR) => symbol_kind::OPERATOR,
        NameKind::Macro | NameKind::Label => symbol_kind::FUNCTION,
    }
}
