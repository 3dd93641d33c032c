"""The word sets of the prose rules."""

from itertools import chain

from argus_otel.phi.lexicon import terms, word_set

EVERYDAY = word_set("everyday")
GIVEN_NAMES = word_set("given_names")
COMMON = word_set("common_names")
"""The given names and surnames that many people have."""
CITIES = word_set("cities")
"""With "_" between their words, like `REGIONS`."""
REGIONS = word_set("regions")
"""States, countries and continents, which identify nobody."""
OPENS_PLACE = frozenset([place.partition("_")[0] for place in chain(CITIES, REGIONS) if "_" in place])

# Words of healthcare and software that look like names or places, and are in no dictionary.
JARGON = terms("""
    abd abg abn abx ace acei acl acs adhd adl adls afib aicd aids aka aki als alt aml ami ams ana anc apap appt
    approx aptt ards arni asa asap ascvd ast auth avg bid bilat bipap bmi bmp bph bun cabg cad cath cbc ccu chemo
    chf cin ckd cmp copd covid cpap crna cta cva dash dexa diff dka dmard dnr doac dob dos dvt dx ecg echo ecmo ed
    eeg egd egfr ehr ekg emg emr ems ent eob era ercp esr esrd est etc etoh eval exam fam fena gerd gfr gi gyn hcc
    heent hfpef hfref hgb hiv hld hmo hosp hpi htn hx ibd ibs icd icu iga igg igm ild info inpt inr intol ir iud
    iv ivf lad lasix lvef meds mgmt mi micu mri mrn mrsa neuro nicu noac npi npo nsaid nsaids nsclc nstemi obgyn
    ocd onc ortho osa osh otc outpt pacu pci pcos pcp peds peri picc picu pmh pna po postop ppi ppo preop prev prn
    psa psych pt pts ptsd qid ra recs req resp ros rsv rx sicu sle snf snri sob ssn ssri stemi sx tavr tbi tele tia
    tid tsh tx ua uri uti vte yo yof yom
    aetna ambetter anthem availity bcbs carefirst centene cerner cigna epic hipaa humana medicaid medicare medigap
    meditech molina mychart optum tricare unitedhealthcare unitedhealth wellcare carc rarc cpt hcpcs drg loinc
    snomed rxnorm fhir ncci cms cdc fda nih aha acc ada nccn uspstf idsa kdigo acog asco
    advil aleve allegra ambien benadryl coumadin eliquis entresto farxiga flonase humira jardiance keytruda
    albicans diskus ellipta flexpen flextouch kwikpen respimat solostar
    lantus lipitor lyrica motrin ozempic plavix prozac synthroid tylenol xanax xarelto zofran zoloft
    african alaskan american arabic asian british caucasian chinese english european french german hispanic
    indian italian japanese jewish korean latina latino mexican russian spanish vietnamese
    monday tuesday wednesday thursday friday saturday sunday christmas thanksgiving
    admin alexa anthropic api args async azure bool bot chatgpt claude config const cortana csv dict django docker
    elif enum func gemini github google haiku html http https init int java javascript json kafka kwargs linux
    llama llm microsoft mistral nova openai opus params pdf python redis regex repo sdk siri sonnet sql str todo
    url utc uuid var xml yaml
""")

# Insurers that are named like people or places of care.
INSURERS = terms("""
    oscar_health lincoln_financial lincoln_national dean_health harvard_pilgrim fallon_health priority_health
    bright_health clover_health devoted_health alignment_health moda_health florida_blue blue_cross blue_shield
    united_healthcare molina_healthcare colonial_penn gerber_life elevance_health
""")
# A person or a hospital has each of these names too, so a word of insurance must come first.
INSURERS_TOO = terms(
    "john_hancock kaiser_permanente tufts_health sanford_health united_health martin's_point"
)

# A name before one of these is an eponym or an institution.
NAMED_THINGS = terms("""
    academy act agar algorithm anemia aneurysm angina anomaly area arthritis association ataxia award block bodies
    body brace canal catheter cell cells chorea class classification college coma company complex congenital contracture
    corp criteria criterion curve cyst deficiency deformity diet disease diseases disorder distance
    distribution diverticulum drain duct dysplasia dystrophy effect encephalopathy equation esophagus factor
    fever formula foundation fracture fund fundoplication gland grade group hernia inc index institute insurance
    inventory law lesion library ligament llc lymphoma maneuver manoeuvre method model monitor murmur neuroma
    node nodes nodules operation palsy permanente phenomenon position principle prize procedure program protocol
    pump pupil questionnaire reaction reflex repair ring rings risk rule rumble rules sarcoma scale school score
    sequence shunt sign society solution spots stage staging stain study syndrome system tear technique test
    theorem thyroiditis trial triad tube tumor type ulcer university virus wort
""")

# Scales, signs and devices that clinicians name with no noun after them. Three names are two pairs.
EPONYMS = terms("""
    ann_arbor arnold_chiari austin_flint bair_hugger bence_jones bland_altman brown_sequard budd_chiari
    charcot_marie cheyne_stokes child_pugh child_turcotte churg_strauss cockcroft_gault cormack_lehane
    creutzfeldt_jakob crigler_najjar dandy_walker dix_hallpike dubin_johnson durie_salmon ehlers_danlos epstein_barr
    fitz_hugh frank_starling fugl_meyer glasgow_blatchford guillain_barre gustilo_anderson harris_benedict
    harris_hip harvey_bradshaw henderson_hasselbalch henoch_schonlein hill_sachs hoehn_yahr holt_oram
    house_brackmann hunt_hess ivor_lewis jackson_pratt jarisch_herxheimer kaplan_meier kayser_fleischer
    kellgren_lawrence kleihauer_betke klippel_feil kruskal_wallis lambert_eaton legg_calve lennox_gastaut
    lesch_nyhan li_fraumeni lloyd_davies lund_browder mallory_weiss mann_whitney mantel_haenszel marcus_gunn
    mifflin_st montgomery_asberg osgood_schlatter osler_weber parkinson_white passy_muir peutz_jeghers pierre_robin
    plummer_vinson prader_willi pugh_a pugh_b pugh_c ramsay_hunt reed_sternberg rocky_mountain salter_harris
    sengstaken_blakemore spetzler_martin stevens_johnson sturge_weber swan_ganz tay_sachs treacher_collins
    turcotte_pugh wernicke_korsakoff wiskott_aldrich wolff_parkinson wong_baker yale_brown zollinger_ellison
""")

# Words that describe a place of care without naming one: "the outpatient pain clinic".
KINDS_OF_CARE = terms("""
    academic acute allergy ambulatory another anticoagulation behavioral birth burn call cancer cardiac cardiology
    care certified clinical contact control critical day dental dermatology diabetes diabetic dialysis different
    digestive disease emergency employee endocrine endocrinology endoscopy eye failure family fertility follow-up
    gastroenterology genetics geriatric global good heart hematology home imaging infectious infusion inpatient
    intensive internal large level lipid local mail mail-order major medicine memory mental nearby nearest
    nephrology neurology occupational oncology oral order orthopedic orthopedics other outpatient outside overall
    pain patient pediatric physical poison population preferred prenatal primary private psychiatric psychiatry
    public pulmonary pulmonology radiology referral referring reproductive retail rheumatology room rural same
    service services sexual single skilled sleep small specialist specialized specialty sports stroke surgery
    surgical teaching tertiary therapy transplant trauma travel treatment unit urban urgent urology walk-in weight
    world wound
""")
