-- One row per measure: Friedman's test across two or more datasets, among the contestants that
-- have a result on all of them.
--
-- blocks: Within how many datasets the methods were ranked.
-- p_value: The chance of mean ranks this far apart if all methods were alike.
select
    experiment,
    measure,
    len(stored_overall_friedman.methods) as methods,
    test.blocks,
    test.chi2,
    len(stored_overall_friedman.methods) - 1 as df,
    test.p_value,
    test.critical_difference,
    optimistic,
from stored_overall_friedman
inner join experiment_flags() using (experiment)
