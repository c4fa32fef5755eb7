//! The tree's passes, in order. Costs are in pair interactions for each body or cell.

use super::Tree;
use super::capacity::{LONGEST_KEY, PROBE_SHARES};
use super::operators::Operators;
use crate::gpu::{Bindings, Gpu, Kernel, Pass};
use crate::model::Result;
use minijinja::{Value, context};

struct Planner<'a> {
    tree: &'a Tree,
    gpu: &'a Gpu,
    buffers: Bindings,
    shape: Value,
    passes: Vec<Pass>,
    stage: &'static str,
}

impl Tree {
    pub(super) fn shape(&self, gpu: &Gpu, potential: bool) -> Value {
        let operators = Operators::new(self.order);
        context! {
            potential,
            order => self.order,
            key_bits => self.capacity.key_bits,
            software => gpu.is_software(),
            operators => operators.wgsl(),
            half_moments => operators.half_moments(),
            moment_vectors => operators.moment_vectors(),
            local_vectors => operators.local_vectors(),
            ..Value::from_serialize(self.tuning)
        }
    }

    pub fn passes(&self, gpu: &Gpu, potential: bool) -> Result<Vec<Pass>> {
        let mut planner = Planner {
            tree: self,
            gpu,
            buffers: self.buffers(),
            shape: self.shape(gpu, potential),
            passes: Vec::new(),
            stage: "",
        };
        let sorted_pairs = planner.sort()?;
        planner.build(sorted_pairs)?;
        planner.moments()?;
        planner.forces()?;
        Ok(planner.passes)
    }

    pub fn probes(&self, gpu: &Gpu, rounds: u32) -> Result<Vec<Pass>> {
        let kernel = |name: &'static str| Kernel::new(gpu, name, &self.buffers(), context! { potential => false });
        let (sum, judge) = (kernel("physics/tree/probe_sum")?, kernel("physics/tree/probe_judge")?);
        let shares = self.bodies.div_ceil(1024).min(PROBE_SHARES);
        let round = |round: u32| {
            let passes = [sum.in_groups(shares).costing(20.0 * self.bodies as f64), judge.in_groups(1)];
            passes.map(|pass| pass.with([round, shares as u32, 0]).in_stage("probes"))
        };
        Ok((0..rounds).flat_map(round).collect())
    }
}

impl Planner<'_> {
    fn kernel(&self, name: &'static str) -> Result<Kernel> {
        Kernel::new(self.gpu, name, &self.buffers, self.shape.clone())
    }

    fn push(&mut self, pass: Pass, args: [usize; 3], work: usize) {
        let pass = pass.with(args.map(|arg| arg as u32));
        self.passes.push(pass.costing(work as f64).in_stage(self.stage));
    }

    /// A stable radix sort, from the last byte to the first. Gives the offset of the result.
    fn sort(&mut self) -> Result<usize> {
        self.stage = "sort";
        let (bodies, bits) = (self.tree.bodies, self.tree.capacity.key_bits);
        let tiles = bodies.div_ceil(self.tree.tuning.sort_tile);
        let (keys, count) = (self.kernel("physics/tree/keys")?, self.kernel("physics/tree/sort_count")?);
        let (scan, scatter) = (self.kernel("physics/tree/scan_rows")?, self.kernel("physics/tree/sort_scatter")?);
        let (mut from, mut to) = (0, bodies);
        for bit in (0..bits).step_by(8).rev() {
            let (first, shift) = (bit + 8 == bits, 24 - bit % 32);
            if first || shift == 0 {
                self.push(keys.over(bodies), [bit / 32, from, first.into()], 20 * bodies);
            }
            self.push(count.in_groups(tiles), [shift, from, 0], 10 * bodies);
            self.push(scan.in_groups(256), [tiles, 0, 0], 0);
            self.push(scatter.in_groups(tiles), [shift, from, to], 40 * bodies);
            (from, to) = (to, from);
        }
        Ok(from)
    }

    fn build(&mut self, pairs: usize) -> Result<()> {
        self.stage = "build";
        let (bodies, capacity) = (self.tree.bodies, &self.tree.capacity);
        let (levels, tiles, bits) = (capacity.levels(), bodies / 256 + 1, capacity.key_bits);
        let can_deepen = usize::from(bits < LONGEST_KEY);
        self.push(self.kernel("physics/tree/sorted_keys")?.over(bodies), [bits, pairs, 0], 20 * bodies);
        self.push(self.kernel("physics/tree/mark")?.in_groups(tiles), [levels, can_deepen, 0], 100 * bodies);
        self.push(self.kernel("physics/tree/scan_rows")?.in_groups(levels), [tiles, 0, 0], 0);
        self.push(self.kernel("physics/tree/link")?.over(8 * tiles), [levels, 0, 0], 5 * bodies);
        self.push(self.kernel("physics/tree/gather")?.over(bodies), [0, pairs, 0], 80 * bodies);
        Ok(())
    }

    fn moments(&mut self) -> Result<()> {
        self.stage = "moments";
        let cells = &self.tree.capacity.cells;
        self.push(self.kernel("physics/tree/leaves")?.over(cells[0]), [0; 3], 500 * cells[0]);
        self.push(self.kernel("physics/tree/pulls")?.over(cells[0]), [0; 3], 200 * cells[0]);
        let parents = self.kernel("physics/tree/parents")?;
        for (level, &count) in cells.iter().enumerate().skip(1) {
            self.push(parents.over(count), [level, 0, 0], 1000 * count);
        }
        Ok(())
    }

    fn forces(&mut self) -> Result<()> {
        let (tree, capacity) = (self.tree, &self.tree.capacity);
        let (cells, levels) = (&capacity.cells, capacity.levels());
        // The lists have grown with the work that they hold.
        let entries = capacity.pool_words() / capacity.all_cells();

        self.stage = "walk";
        let walk = self.kernel("physics/tree/walk")?;
        for (level, &count) in cells.iter().enumerate().rev() {
            self.push(walk.over(count), [level, (level + 1 == levels).into(), capacity.chunks], 30 * entries * count);
        }

        self.stage = "far field";
        let all = capacity.all_cells();
        self.push(self.kernel("physics/tree/translate")?.over(all), [levels, 0, 0], 10 * tree.order * entries * all);
        let inherit = self.kernel("physics/tree/inherit")?;
        for (level, &count) in cells[..levels - 1].iter().enumerate().rev() {
            self.push(inherit.over(count), [level, 0, 0], 200 * count);
        }

        self.stage = "near field";
        self.push(self.kernel("physics/tree/near")?.over(tree.most_near_items()), [0; 3], 7 * entries * tree.bodies);
        self.stage = "strays";
        self.push(self.kernel("physics/tree/strays")?.over(tree.tuning.leaf * cells[0]), [0; 3], 50 * tree.bodies);
        Ok(())
    }
}
