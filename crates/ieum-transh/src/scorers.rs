//! The scorers: each is its weights, and a [`Geometry`] that reads them. To add one, write it here
//! and give it a line in [`with_scorers`].

use std::f64::consts::PI;

use candle_core::{Result, Tensor};
use candle_nn::{Init, VarBuilder};
use ieum_ops::{Activation, Geometry, Triples, activate, glorot, triple_scores};

use crate::{Scorer, Sizes};

/// Hands another macro every scorer: its type, then the variant and the name of the model that joins
/// it to graph attention. `--method`, checkpoints and the tests of training all follow this list.
#[macro_export]
macro_rules! with_scorers {
    ($then:ident) => {
        $then! {
            TransE GatTransE "gat-transe",
            TransH GatTransH "gat-transh",
            TransR GatTransR "gat-transr",
            TransD GatTransD "gat-transd",
            RotatE GatRotatE "gat-rotate",
        }
    };
}

fn vectors(rows: usize, width: usize, name: &str, builder: &VarBuilder<'_>) -> Result<Tensor> {
    builder.get_with_hints((rows, width), name, glorot(rows, width))
}

/// `‖h + r - t‖` (Bordes et al. 2013).
#[derive(Clone, Debug)]
pub struct TransE {
    translations: Tensor,
}

impl TransE {
    /// A scorer with a learned translation for each relation.
    pub fn new(sizes: Sizes, builder: VarBuilder<'_>) -> Result<Self> {
        vectors(sizes.relations, sizes.width, "translations", &builder).map(Self::from_translations)
    }

    /// A scorer with given translations, `[relations, width]`, which a network may have computed.
    pub fn from_translations(translations: Tensor) -> Self {
        Self { translations }
    }

    /// `cos(h + r, t)` for each triple, high for a plausible one.
    pub fn cosines(&self, entities: &Tensor, triples: &Triples) -> Result<Tensor> {
        triple_scores(entities, &self.translations, triples, Geometry::TranslationCosine)
    }
}

impl Scorer for TransE {
    fn distances(&self, entities: &Tensor, triples: &Triples) -> Result<Tensor> {
        triple_scores(entities, &self.translations, triples, Geometry::Translation)
    }
}

/// `‖h⊥ + r - t⊥‖`, where `⊥` projects onto the relation's hyperplane (Wang et al. 2014).
#[derive(Clone, Debug)]
pub struct TransH {
    translations: Tensor,
    normals: Tensor,
}

impl TransH {
    /// A scorer with a translation and a normal for each relation. Normals are used at unit length.
    pub fn new(sizes: Sizes, builder: VarBuilder<'_>) -> Result<Self> {
        let table = |name| vectors(sizes.relations, sizes.width, name, &builder);
        Ok(Self { translations: table("translations")?, normals: table("normals")? })
    }
}

impl Scorer for TransH {
    fn distances(&self, entities: &Tensor, triples: &Triples) -> Result<Tensor> {
        let normals = activate(&self.normals, Activation::UnitLength)?;
        let relations = Tensor::cat(&[&self.translations, &normals], 1)?;
        triple_scores(entities, &relations, triples, Geometry::Hyperplane)
    }
}

/// `‖h M + r - t M‖`, with a square matrix `M` for each relation (Lin et al. 2015).
#[derive(Clone, Debug)]
pub struct TransR {
    /// Each row is `r`, then `M - I`: one table, because joining two would copy every matrix.
    relations: Tensor,
}

impl TransR {
    /// A scorer whose matrices start as the identity, and its translations at zero.
    pub fn new(sizes: Sizes, builder: VarBuilder<'_>) -> Result<Self> {
        let shape = (sizes.relations, sizes.width * (1 + sizes.width));
        Ok(Self { relations: builder.get_with_hints(shape, "relations", Init::Const(0.0))? })
    }
}

impl Scorer for TransR {
    fn distances(&self, entities: &Tensor, triples: &Triples) -> Result<Tensor> {
        triple_scores(entities, &self.relations, triples, Geometry::Projection)
    }
}

/// `‖h⊥ + r - t⊥‖`, where `e⊥ = e + (eₚ · e) rₚ` (Ji et al. 2015).
#[derive(Clone, Debug)]
pub struct TransD {
    /// Each row is `r`, then `rₚ`.
    relations: Tensor,
    entity_projections: Tensor,
}

impl TransD {
    /// A scorer with two vectors for each relation, and a second vector for each entity.
    pub fn new(sizes: Sizes, builder: VarBuilder<'_>) -> Result<Self> {
        let Sizes { entities, relations, width } = sizes;
        Ok(Self {
            relations: vectors(relations, 2 * width, "relations", &builder)?,
            entity_projections: vectors(entities, width, "entity_projections", &builder)?,
        })
    }
}

impl Scorer for TransD {
    fn distances(&self, entities: &Tensor, triples: &Triples) -> Result<Tensor> {
        let geometry = Geometry::Dynamic(&self.entity_projections);
        triple_scores(entities, &self.relations, triples, geometry)
    }
}

/// `‖h ∘ r - t‖` over complex numbers, each `r` of modulus one (Sun et al. 2019).
#[derive(Clone, Debug)]
pub struct RotatE {
    angles: Tensor,
}

impl RotatE {
    /// A scorer with an angle for each relation and pair of columns. The width must be even.
    pub fn new(sizes: Sizes, builder: VarBuilder<'_>) -> Result<Self> {
        let (shape, init) = ((sizes.relations, sizes.width / 2), Init::Uniform { lo: -PI, up: PI });
        Ok(Self { angles: builder.get_with_hints(shape, "angles", init)? })
    }
}

impl Scorer for RotatE {
    fn distances(&self, entities: &Tensor, triples: &Triples) -> Result<Tensor> {
        let rotations = Tensor::cat(&[self.angles.cos()?, self.angles.sin()?], 1)?;
        triple_scores(entities, &rotations, triples, Geometry::Rotation)
    }
}
