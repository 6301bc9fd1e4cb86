-- What only Python can compute, kept so that the views work in any client. All of it follows from
-- the base tables: `invalidate` deletes it and `refresh` runs the numbered files to fill it in.

-- What each part of the statistics was computed from; see stored/signatures.sql.
create table stored_signatures (
    experiment varchar not null,
    dataset varchar,  -- null for the part that spans an experiment's datasets
    part varchar not null,  -- guessing, dataset or overall
    signature varchar not null,
);

create table stored_guessing (
    experiment varchar not null,
    dataset varchar not null,
    repeat integer not null,
    mae double,
    sd double,
    mae_5pct double,
    projects integer[],  -- those that are tested
    project_errors double[],  -- the expected error of each
);

create table stored_custom_values (
    experiment varchar not null,
    dataset varchar not null,
    method varchar not null,
    repeat integer not null,
    measure varchar not null,
    value double,
);

-- Each pair once: the lists hold a method's tests against those in the places after its own.
-- A row for each pair would take gigabytes for 2,000 methods.
create table stored_pairs (
    experiment varchar not null,
    dataset varchar not null,
    vector varchar not null,
    place integer not null,  -- as in stored_standings
    projects bigint not null,
    least_p double not null,
    p_unadjusted double[] not null,
    p_adjusted double[],  -- null without a correction
    dominance bigint[] not null,  -- Cliff's delta times projects squared, which packs well
    worse tinyint[] not null,  -- 1 if the test's ranks favour the rival, -1 the method, 0 neither
);

create table stored_control_tests (
    experiment varchar not null,
    dataset varchar not null,
    vector varchar not null,
    rival varchar not null,
    n bigint not null,
    found struct(
        p_value double, adjusted_p double, least_p double, worse tinyint,
        a12 double, a12_low double, a12_high double
    ),
);

-- A copy of what the tests need from measure_values, so that a change to one dataset does not have
-- all the others measured again.
create table stored_standings (
    experiment varchar not null,
    dataset varchar not null,
    measure varchar not null,
    method varchar not null,
    place integer not null,  -- among the dataset's contestants, by name
    value double,
    standing double not null,
    score double not null,  -- the same, but for SA and delta their own value rather than MAE's
);

create table stored_tallies (
    experiment varchar not null,
    dataset varchar not null,
    measure varchar not null,
    method varchar not null,
    wins integer not null,
    ties integer not null,
    losses integer not null,
);

create table stored_clusters (
    experiment varchar not null,
    dataset varchar not null,
    method_set varchar not null,  -- contestants, or ensembles (the reasonable ones)
    method varchar not null,
    cluster integer not null,
    transformed_mean double,
    exponent double not null,
    shift double not null,
);

create table stored_profiles (
    experiment varchar not null,
    dataset varchar not null,
    method varchar not null,
    esd_cluster integer not null,
    nonparametric_cluster integer not null,
    sa_low double,
    sa_high double,
    normality struct(scale varchar, distance double, p_kolmogorov double, p_lilliefors double)[],
);

create table stored_friedman (
    experiment varchar not null,
    dataset varchar not null,
    methods varchar[] not null,
    test struct(
        blocks integer, chi2 double, p_value double, critical_difference double, mean_ranks double[]
    ),
);

create table stored_overall_friedman (
    experiment varchar not null,
    measure varchar not null,
    methods varchar[] not null,
    test struct(
        blocks integer, chi2 double, p_value double, critical_difference double, mean_ranks double[]
    ),
);

-- Laid out like stored_pairs.
create table stored_overall_pairs (
    experiment varchar not null,
    measure varchar not null,
    place integer not null,
    method varchar not null,
    mean_value double,
    mean_score double not null,
    least_p double not null,
    p_unadjusted double[] not null,
    p_adjusted double[] not null,
    worse tinyint[] not null,
);

create table stored_overall_control_tests (
    experiment varchar not null,
    measure varchar not null,
    rival varchar not null,
    n bigint not null,
    found struct(
        p_value double, adjusted_p double, least_p double, worse tinyint,
        a12 double, a12_low double, a12_high double
    ),
);

-- Each pair once, with method < rival.
create table stored_overall_bayesian_tests (
    experiment varchar not null,
    method varchar not null,
    rival varchar not null,
    datasets bigint not null,
    test struct(p_better double, p_equivalent double, p_worse double),
);
