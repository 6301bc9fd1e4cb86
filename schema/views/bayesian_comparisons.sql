-- One row per ordered pair of overall_friedman's methods: the Bayesian signed-rank test on their SA
-- across the datasets. Beyond 30 methods, only the pairs of the control, or of the highest mean SA.
--
-- p_better: The posterior probability that the method is better by more than the rope.
-- p_equivalent: That the two are within the rope of each other.
-- p_worse: That it is worse by more than the rope.
-- rope: The region of practical equivalence: a difference in SA that does not matter.
-- datasets: Across how many datasets.
with pairs as (
    select experiment, method, rival, test.p_better, test.p_equivalent, test.p_worse, datasets,
    from stored_overall_bayesian_tests
    union all
    select experiment, rival, method, test.p_worse, test.p_equivalent, test.p_better, datasets,
    from stored_overall_bayesian_tests
)

select experiment, method, rival, p_better, p_equivalent, p_worse, rope, datasets, optimistic,
from pairs
inner join experiments using (experiment)
inner join experiment_flags() using (experiment)
