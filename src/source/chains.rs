//! The macro calls and includes that lead to a place.

use super::{ChainId, Span, Via};

/// It sums up the chain behind it, so that a message from deep in macros does not have to walk there.
struct Link {
    via: Via,
    /// How many links there are up to and with this one.
    depth: u32,
    /// The link of the outermost macro call, unless that is this one or there is none.
    outer_call: ChainId,
}

/// Chains share their outer links, so a span needs only the number of its innermost.
#[derive(Default)]
pub struct Chains {
    links: boxcar::Vec<Link>,
}

impl Chains {
    pub fn extend(&self, via: Via) -> ChainId {
        let depth = self.depth(via.span()) + 1;
        let outer_call = self.outermost_call_link(via.span().chain);
        ChainId(self.links.push(Link { via, depth, outer_call }) as u32)
    }

    fn link(&self, chain: ChainId) -> Option<&Link> {
        (chain != ChainId::ROOT).then(|| &self.links[chain.0 as usize])
    }

    fn outermost_call_link(&self, chain: ChainId) -> ChainId {
        match self.link(chain) {
            Some(Link { via: Via::Macro(_), outer_call: ChainId::ROOT, .. }) | None => chain,
            Some(link) => link.outer_call,
        }
    }

    /// The calls and includes that led to `span`, innermost first.
    pub fn of(&self, span: Span) -> impl Iterator<Item = Via> {
        let via = |span: Span| self.link(span.chain).map(|link| link.via);
        std::iter::successors(via(span), move |inner| via(inner.span()))
    }

    /// The length of the chain that led to `span`.
    pub fn depth(&self, span: Span) -> u32 {
        self.link(span.chain).map_or(0, |link| link.depth)
    }

    /// The outermost macro call that gave both of `inside`, and not `outside`. A skip at `outside` cuts such a call in
    /// two.
    pub fn call_that_gave(&self, inside: [Span; 2], outside: Span) -> Option<Span> {
        let both = self.shared(inside[0], inside[1]);
        let entered = self.depth(both) - self.depth(self.shared(both, outside));
        self.of(both).take(entered as usize).filter(|via| matches!(via, Via::Macro(_))).last().map(Via::span)
    }

    /// A place whose chain is all that those of two places share.
    fn shared(&self, mut first: Span, mut second: Span) -> Span {
        while first.chain != second.chain {
            let deeper = if self.depth(first) > self.depth(second) { &mut first } else { &mut second };
            *deeper = self.link(deeper.chain).expect("only the root has no depth").via.span();
        }
        first
    }

    pub fn outermost_call(&self, span: Span) -> Option<Span> {
        self.link(self.outermost_call_link(span.chain)).map(|link| link.via.span())
    }
}
