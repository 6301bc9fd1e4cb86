-- One row per dataset with two or more contestants: Friedman's test on their absolute errors.
--
-- methods: How many methods were ranked.
-- blocks: Within how many projects.
-- chi2: The statistic, corrected for ties.
-- df: Its degrees of freedom.
-- p_value: The chance of mean ranks this far apart if all methods were alike.
-- critical_difference: By Nemenyi's test, mean ranks further apart than this differ.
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
