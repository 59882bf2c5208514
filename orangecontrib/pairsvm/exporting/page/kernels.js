// The SVMs' decisions. Nearly all the time is spent here, hence the bare loops.

/**
 * What SVMs with the same kernel share. It remembers its last row, so that they compute it once.
 * @typedef {object} Kernel
 * @property {Svm} settings
 * @property {Map<number, number>} indices of the model's vectors among its own
 * @property {Float32Array[]} columns of its vectors, scaled
 * @property {{gaps: boolean[], sums: Float64Array}} known over the columns that are no gaps
 * @property {{scaled: number[], values: Float64Array}} last
 *
 * @typedef {{kernel: Kernel, indices: number[], coefficients: number[], bias: number}} Machine
 */

/** @type {(vectors: number[][], alike: Svm[]) => Kernel} */
function sharedKernel(vectors, alike) {
  const [settings] = alike;
  const support = [...new Set(alike.flatMap((svm) => svm.support))];
  return {
    settings,
    indices: new Map(support.map((own, index) => [own, index])),
    columns: settings.dims.map((dim, at) =>
      Float32Array.from(support.map((own) => vectors[dim][own] * settings.scales[at])),
    ),
    known: { gaps: [], sums: new Float64Array(support.length) },
    last: { scaled: [], values: new Float64Array(support.length) },
  };
}

/** @type {(model: Predictor) => Machine[][]} */
function machinesByPair({ svms, vectors }) {
  /** @param {Svm} svm */
  const keyOf = ({ kernel, gamma, dims, scales }) => [kernel, gamma, dims, scales].join(";");
  /** @type {Record<string, Svm[]>} */
  const alike = {};
  for (const svm of svms.flat()) (alike[keyOf(svm)] ??= []).push(svm);
  /** @type {Record<string, Kernel>} */
  const kernels = {};
  for (const key in alike) kernels[key] = sharedKernel(vectors, alike[key]);
  return svms.map((own) =>
    own.map((svm) => {
      const [kernel, { support, coefficients, bias }] = [kernels[keyOf(svm)], svm];
      const indices = support.map((vector) => Number(kernel.indices.get(vector)));
      return { kernel, indices, coefficients, bias };
    }),
  );
}

/**
 * Adds to each vector's sum either the columns that are gaps, or the others.
 * @type {(of: Kernel, sums: Float64Array, row: number[], gaps: boolean[], isGap: boolean) => void}
 */
function addColumns({ settings, columns }, sums, scaled, gaps, isGap) {
  const { kernel, dims, scales } = settings;
  const size = sums.length;
  for (let at = 0; at < dims.length; at++) {
    if (gaps[dims[at]] !== isGap) continue;
    const column = columns[at];
    const x = Math.fround(scaled[dims[at]] * scales[at]);
    if (kernel === "laplacian") for (let k = 0; k < size; k++) sums[k] += Math.abs(x - column[k]);
    else if (kernel === "rbf") for (let k = 0; k < size; k++) sums[k] += (x - column[k]) ** 2;
    else for (let k = 0; k < size; k++) sums[k] += x * column[k];
  }
}

/** @type {(kernel: Kernel, scaled: number[], gaps: boolean[]) => Float64Array} */
function kernelValues(kernel, scaled, gaps) {
  const { settings, known, last } = kernel;
  const { values } = last;
  if (last.scaled === scaled) return values;
  if (known.gaps !== gaps) addColumns(kernel, known.sums.fill(0), scaled, gaps, false);
  known.gaps = gaps;
  last.scaled = scaled;
  values.set(known.sums);
  addColumns(kernel, values, scaled, gaps, true);
  if (settings.kernel === "linear") return values;
  const { gamma } = settings;
  for (let k = 0; k < values.length; k++) values[k] = Math.exp(-gamma * values[k]);
  return values;
}

/**
 * The mean of a pair's SVMs; positive for the first side. Rows that come with the very same
 * `gaps` must be completions of one row: what they have in common is summed once.
 * @type {(model: Predictor, pair: number, scaled: number[], gaps: boolean[]) => number}
 */
function pairDecision(model, pair, scaled, gaps) {
  const machines = (model.machines ??= machinesByPair(model))[pair];
  let total = 0;
  for (const { kernel, indices, coefficients, bias } of machines) {
    const values = kernelValues(kernel, scaled, gaps);
    total += bias;
    for (let at = 0; at < indices.length; at++) total += coefficients[at] * values[indices[at]];
  }
  return total / (machines.length || 1);
}
