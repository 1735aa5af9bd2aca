//! Small groups of permutations, such as the eight symmetries of a square.

/// The image of each vertex.
pub(crate) type Permutation = Vec<u32>;

/// A set of a group's elements, with one bit for each.
pub(crate) type Subset = u8;

/// Up to eight permutations, the identity first, with their table of products.
#[derive(Clone)]
pub(crate) struct Group {
    pub elements: Vec<Permutation>,
    products: Vec<Vec<usize>>,
}

impl Group {
    pub fn new(elements: Vec<Permutation>) -> Self {
        // A few vertices tell all the elements apart, however large the board is.
        let pairs = (0..elements.len()).flat_map(|a| (0..a).map(move |b| (a, b)));
        let first_difference =
            |(a, b): (usize, usize)| elements[a].iter().zip(&elements[b]).position(|(a, b)| a != b);
        let witnesses = Vec::from_iter(pairs.filter_map(first_difference));
        let product = |a: &Permutation, b: &Permutation| {
            let is_product = |c: &Permutation| {
                witnesses.iter().all(|&vertex| a[b[vertex] as usize] == c[vertex])
            };
            elements.iter().position(is_product).expect("a group holds its products")
        };
        let products =
            elements.iter().map(|a| elements.iter().map(|b| product(a, b)).collect()).collect();
        Self { elements, products }
    }

    pub fn len(&self) -> usize {
        self.elements.len()
    }

    pub fn members(&self, subset: Subset) -> impl Iterator<Item = usize> + Clone + use<> {
        (0..self.len()).filter(move |element| subset >> element & 1 == 1)
    }

    pub fn permutations(&self, subset: Subset) -> Vec<Permutation> {
        self.members(subset).map(|element| self.elements[element].clone()).collect()
    }

    pub fn subset_of(&self, permutations: &[Permutation]) -> Subset {
        (0..self.len())
            .filter(|&element| permutations.contains(&self.elements[element]))
            .fold(0, |set, element| set | 1 << element)
    }

    /// The smallest subgroup that holds these elements.
    pub fn generated(&self, subset: Subset) -> Subset {
        let pairs = self.members(subset).flat_map(|a| self.members(subset).map(move |b| (a, b)));
        let larger = pairs.fold(subset | 1, |set, (a, b)| set | 1 << self.products[a][b]);
        if larger == subset { subset } else { self.generated(larger) }
    }

    /// What the elements become when the board is first moved by `by`. A quarter turn, for one,
    /// makes the left-right mirror the top-bottom one.
    pub fn conjugate(&self, subset: Subset, by: usize) -> Subset {
        let is_image = |image: usize| {
            self.members(subset)
                .any(|element| self.products[image][by] == self.products[by][element])
        };
        (0..self.len()).filter(|&image| is_image(image)).fold(0, |set, image| set | 1 << image)
    }

    pub fn conjugates(&self, subset: Subset) -> impl Iterator<Item = Subset> {
        (0..self.len()).map(move |by| self.conjugate(subset, by))
    }

    /// In ascending order, so that each comes after those inside it.
    pub fn subgroups(&self) -> impl Iterator<Item = Subset> {
        (1..=Subset::MAX >> (8 - self.len())).filter(|&subset| self.generated(subset) == subset)
    }
}
