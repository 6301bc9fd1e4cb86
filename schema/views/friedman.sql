-- One row per dataset with two or more contestants: Friedman's test on their absolute errors.
--
-- blocks: Within how many projects.
-- p_value: The chance of mean ranks this far apart if all methods were alike.
select
    experiment,
    dataset,
    len(stored_friedman.methods) as methods,
    test.blocks,
    test.chi2,
    len(stored_friedman.methods) - 1 as df,
    test.p_value,
    test.critical_difference,
    optimistic,
from stored_friedman
inner join datasets using (experiment, dataset)
