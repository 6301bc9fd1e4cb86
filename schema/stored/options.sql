-- What an experiment's steps are repeated for: its control, the vectors of its contests, and all
-- its measures. With them, how many methods it ranks.
select
    list(distinct control) filter (where control is not null),
    list(distinct vector order by vector) filter (where in_contests),
    list(measure order by measure),
    (select count(*) from methods where experiment = $experiment and kind <> 'candidate'),
from measure_definitions
inner join experiments using (experiment)
where experiment = $experiment
